import { expect, test } from "vitest";
import { extPillar, openTree, TreeError, top } from "../../../src/index.js";
import { makeTree, run, writeFiles } from "../../support/trees.js";

test("results are plain data: own text keys, numbers, and bigint past 2^53", () => {
  const root = makeTree({ "nodes/n.yml": "pillars: {80: 16.0, __proto__: {a: 1}, big: 9007199254740993}" });
  const node = openTree(root).resolve("n");
  expect(Object.entries(node.pillars)).toEqual([
    ["80", 16],
    ["__proto__", { a: 1 }],
    ["big", 9007199254740993n],
  ]);
  for (const format of ["json", "yaml"])
    expect(node.format(format)).toBe(run(root, ["resolve", "n", "-o", format]).stdout);
});

test("templates see the caller's grains, pillar and opts, and its answers to Salt calls", () => {
  const text = "pillars: {k: \"{{ grains.n }} {{ pillar.f }} {{ opts.o }} {{ salt['cmd.echo']('a', to=2) }}\"}";
  const inputs = {
    grains: { n: 4 },
    pillar: { f: 0.5 },
    opts: { o: null },
    salt: (name, args, kwargs) => [name, args, kwargs],
  };
  expect(openTree(makeTree({ "nodes/n.yml": text })).resolve("n", inputs).pillars.k).toBe(
    "4 0.5 None ['cmd.echo', ['a'], {'to': 2}]",
  );
});

test("a fault throws a TreeError whose message holds no source text", () => {
  const tree = openTree(
    makeTree({ "nodes/n.yml": "classes: [a]", "classes/a.yml": "pillars:\n  password: hunter2: x" }),
  );
  const diagnostic = {
    severity: "error",
    code: "yaml-syntax",
    chain: ["nodes/n.yml", "a"],
    positions: [{ file: "classes/a.yml", line: 2 }],
  };
  expect(() => tree.resolve("n")).toThrow(TreeError);
  expect(() => tree.resolve("n")).toThrow(/^(?!.*hunter2).*classes\/a\.yml:2/s);
  expect(() => tree.resolve("n")).toThrow(
    expect.toSatisfy((error) => expect(error.diagnostics).toMatchObject([diagnostic]) ?? true),
  );
});

test("an unknown id throws, from a tree and for a host, unless a pattern says that it gets nothing", () => {
  const path = makeTree({ "nodes/n.yml": "states: [ssh]" });
  expect(() => openTree(path).resolve("other")).toThrow(/node-not-found/);
  expect(() => extPillar("other", {}, { path })).toThrow(/node-not-found/);
  expect(() => top("other", { path })).toThrow(/node-not-found/);
  writeFiles(path, { "pillarclass.yml": "node_patterns: {'*': []}" });
  expect(extPillar("other", {}, { path })).toEqual({
    __saltclass__: { states: [], classes: [], environment: "base", nodename: "other" },
  });
  expect([top("n", { path }), top("other", { path })]).toEqual([{ base: ["ssh"] }, { base: [] }]);
  expect(() => extPillar("n", {}, { path: `${path}/nowhere` })).toThrow(/tree-not-found/);
});

test("a query sees edits to other nodes, and new ones", () => {
  const root = makeTree({
    "reclass-config.yml": "",
    "nodes/n.yml": "parameters:\n  ips: $[ exports:ip ]",
    "nodes/a.yml": "classes: [c]",
    "classes/c.yml": "exports: {ip: 1}",
  });
  const tree = openTree(root);
  const ips = () => tree.resolve("n").pillars.ips;
  expect([ips(), ips()]).toEqual([{ a: 1 }, { a: 1 }]);
  writeFiles(root, { "classes/c.yml": "exports: {ip: 2}" });
  expect(ips()).toEqual({ a: 2 });
  writeFiles(root, { "nodes/new/b.yml": "exports: {ip: 3}" });
  expect(ips()).toEqual({ a: 2, b: 3 });
});
