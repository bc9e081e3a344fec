import { join } from "node:path";
import { expect, test } from "vitest";
import { extPillar, openTree, top } from "../../../../src/index.js";
import { makeTree } from "../../../support/trees.js";

test("an environment picks the root, is the default for its nodes, and is what templates see", () => {
  const node = "pillars: {seen: {{ opts.saltenv }} {{ opts.pillarenv }} }";
  const root = join(makeTree({ "qa/classes/a.yml": "", "qa/nodes/n.yml": node }), "__env__");
  expect(openTree(root, { env: "qa" }).resolve("n")).toMatchObject({ environment: "qa", pillars: { seen: "qa qa" } });
  expect(top("n", { path: root, env: "qa" })).toEqual({ qa: [] });
});

test("the setting stands in for answers that are not given, and salt() gets the calls that they lack", () => {
  const root = makeTree({
    "pillarclass.yml": "answers: a.yml",
    "a.yml": "cmd.one: [{returns: file}]\ncmd.two: [{returns: file}]",
    "nodes/n.yml": "pillars: {k: {{ salt['cmd.one']() }} {{ salt['cmd.two']() }} }",
  });
  expect(openTree(root).resolve("n").pillars.k).toBe("file file");
  const tree = openTree(root, { answers: { "cmd.one": [{ returns: null }] } });
  expect(tree.resolve("n", { salt: () => "function" }).pillars.k).toBe("None function");
  expect(tree.resolve("n", { answers: join(root, "a.yml") }).pillars.k).toBe("file file");
});

test("the nodes that a query reads get their own grains, and never those of the node that asks", () => {
  const exporter = "exports: {at: {{ grains.get('at', 'nowhere') }} }";
  const root = makeTree({
    "nodes/lb.yml": "pillars:\n  all: $[ exports:at ]",
    "nodes/a.yml": exporter,
    "nodes/b.yml": exporter,
  });
  const options = { grains: { at: "lb" }, grainsByNode: { a: { at: "ams" } } };
  expect(openTree(root).resolve("lb", options).pillars.all).toEqual({ a: "ams", b: "nowhere" });
});

test("the top and the pillar come from the same classes", () => {
  const path = makeTree({ "nodes/n.yml": "classes: [{{ pillar.role }}]", "classes/web.yml": "states: [nginx]" });
  expect(extPillar("n", { role: "web" }, { path }).__saltclass__.states).toEqual(["nginx"]);
  expect(top("n", { path, pillar: { role: "web" } })).toEqual({ base: ["nginx"] });
});

test("minions that have grains are nodes only in a plain pillar", () => {
  const options = { grainsByNode: { web1: {} } };
  expect(openTree(makeTree({ "nodes/n.yml": "" })).nodes(options)).toEqual(["n"]);
  const plain = makeTree({ "top.sls": "base: {'*': []}" });
  expect(openTree(plain, { dialect: "pillar" }).nodes({ ...options, ids: ["db1"] })).toEqual(["db1", "web1"]);
});
