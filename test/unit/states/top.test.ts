import { expect, test } from "vitest";
import { showHighstate } from "../../../src/reports/states/show.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { plainTree } from "../../support/trees.js";
import { compiled, faultsOf } from "./support.js";

const FILES = {
  "salt/app.sls": "app: test.nop",
  "salt/b.sls": "b: test.nop",
  "dev/b.sls": "b-in-dev: test.nop",
  "salt/top.sls": "base: {'*': [b]}\ndev: {'*': [b]}",
};

function ids(settings, files = {}, options = {}) {
  const tree = { ...FILES, "pillarclass.yml": `file_roots: {base: [salt], dev: [dev]}\n${settings}`, ...files };
  const { chunks, diagnostics } = compiled(tree, "{}", options);
  expect(diagnostics).toEqual([]);
  return chunks.map(({ id }) => id);
}

test("a node's states follow the top's, unless master_tops_first says otherwise", () => {
  expect(ids("")).toEqual(["b", "app", "b-in-dev"]);
  expect(ids("master_tops_first: true")).toEqual(["app", "b", "b-in-dev"]);
});

test("a requested environment reads only its own top", () => {
  const files = { "dev/top.sls": "base: {'*': [b]}\ndev: {'*': [b]}", "nodes/n.yml": "pillars: {}" };
  expect(ids("", files, { env: "dev" })).toEqual(["b-in-dev"]);
});

test("the top can have another name, nodegroups and a subfilter", () => {
  const top = "base:\n  front:\n    - match: nodegroup\n    - subfilter: {'n': b, 'm': gone}\n      order: 1\n";
  expect(ids("state_top: main.sls\nnodegroups: {front: 'L@n'}", { "salt/main.sls": top })).toEqual(["b", "app"]);
});

test.each([
  ["base:\n  'other': b", 2],
  ["base:\n  - b", 1],
  ["base:\n  '*':\n    - match:", 3],
  ["base:\n  '*':\n    - 5", 3],
])("the top %j is a fault at its line", (top, line) => {
  expect(faultsOf({ ...FILES, "salt/top.sls": top })).toEqual([`error invalid-state top.sls:${line}`]);
});

const READS = "/a: {file.managed: [contents: '{{ pillar.app.ours }} {{ pillar.app.theirs }}']}";

test.each([
  ["saltclass", { "nodes/n.yml": "states: [app]\npillars: {app: {ours: 1}}", "classes/a.yml": "" }],
  ["reclass", { "nodes/n.yml": "applications: [app]\nparameters: {app: {ours: 1}}", "classes/a.yml": "" }],
  ["pillar", { "top.sls": "base: {'*': [a]}", "a.sls": "app: {ours: 1}", "salt/top.sls": "base: {'*': [app]}" }],
])("in the %s dialect, states see the host's pillar too", (dialect, files) => {
  const root = plainTree({ ...files, "salt/app.sls": READS });
  const workspace = openWorkspace({ root, dialect, states: [`${root}/salt`], pillar: { app: { theirs: 2 } } });
  expect(showHighstate(workspace, "n", { file: "/a" })).toEqual({ value: "1 2\n", diagnostics: [] });
});
