import { join } from "node:path";
import { expect, test } from "vitest";
import { toPlain } from "../../../src/base/values/plain.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeTree, plainTree, writeFiles } from "../../support/trees.js";

const SITE = {
  "pillarclass.yml": "recorded: site\nnode_patterns: {'*': [all]}",
  "classes/all.yml": "pillars: {os: {{ grains.os }}, host: {{ pillar.host }}, said: {{ salt['site.say']() }} }",
  "site/grains.json": '{"n": {"os": "Debian"}}',
  "site/pillar.json": '{"n": {"host": "h"}}',
  "site/later-pillar.json": '{"n": {"os": "later", "vault": 1}}',
  "site/answers.yml": "site.say: [{returns: recorded}]",
  "site/ids.txt": "n\n",
};

const pillarsOf = (options, mode = {}) => toPlain(openWorkspace(options).request(mode).resolve("n").pillars);

test("a recording gives the ids, the grains, the pillar and the answers", () => {
  const root = makeTree(SITE);
  expect(openWorkspace({ root }).request().nodeIds()).toEqual(["n"]);
  expect(pillarsOf({ root })).toEqual({ os: "Debian", host: "h", said: "recorded" });
});

test("what later ext_pillars add is in the merged pillar", () => {
  const merged = pillarsOf({ root: makeTree(SITE) }, { merged: true });
  expect(merged).toEqual({ host: "h", os: "later", said: "recorded", vault: 1 });
});

test("each option overrides its part", () => {
  const root = makeTree(SITE);
  const options = { root, grains: { os: "Rocky" }, answers: { "site.say": [{ returns: "given" }] }, ids: ["m"] };
  expect(pillarsOf(options)).toEqual({ os: "Rocky", host: "h", said: "given" });
  expect(openWorkspace(options).request().nodeIds()).toEqual(["m"]);
});

test("a warm workspace sees a new recording", () => {
  const root = makeTree(SITE);
  const workspace = openWorkspace({ root });
  workspace.request().resolve("n");
  writeFiles(root, { "site/grains.json": '{"n": {"os": "AlmaLinux"}}' });
  expect(workspace.request().resolve("n").pillars.get("os")).toBe("AlmaLinux");
});

test("another state of the tree has this one's recording", () => {
  const other = makeTree({ "nodes/n.yml": "pillars: {was: {{ grains.os }} }" });
  const request = openWorkspace({ root: makeTree(SITE) })
    .at({ root: other })
    .request();
  expect(request.resolve("n").pillars.get("was")).toBe("Debian");
});

test("the recorded master's options shape a plain pillar", () => {
  const root = plainTree({
    "top.sls": "base: {'*': [a, b]}",
    "a.sls": "list: [1]",
    "b.sls": "list: [2]",
    "site/master.yml": "pillar_merge_lists: true",
  });
  expect(pillarsOf({ root, recorded: join(root, "site") })).toEqual({ list: [1, 2] });
});

test("a recording that is not there is an error, except beside a real master", () => {
  const root = makeTree({ "pillarclass.yml": "recorded: gone", "nodes/n.yml": "pillars: {a: 1}" });
  expect(() => pillarsOf({ root })).toThrow(/names gone, and there is no such folder at pillarclass.yml:1/);
  expect(pillarsOf({ root, master: new Map() })).toEqual({ a: 1 });
  writeFiles(root, { "gone/notes.txt": "" });
  expect(() => pillarsOf({ root })).toThrow("holds no recording");
});
