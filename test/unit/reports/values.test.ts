import { expect, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { makeTree, plainTree } from "../../support/trees.js";

const brief = ({ groups }) => groups.map(({ key, value, nodes }) => `${key}=${JSON.stringify(value)} ${nodes}`);

const FILES = {
  "classes/web.yml": "pillars: {app: {port: 80}}",
  "nodes/a.yml": "classes: [web]\npillars: {app: {port: '80'}, token: first}",
  "nodes/b.yml": "classes: [web]\npillars: {token: second}",
  "nodes/c.yml": "classes: [web]\npillars: {db: {port: 5432}}",
  "nodes/d.yml": "",
};

test("the commonest value comes first, types differ, and the nodes that lack the key are named", () => {
  const values = openTree(makeTree(FILES)).values("app:port");
  expect([brief(values), values.lacking]).toEqual([["app:port=80 b,c", 'app:port="80" a'], ["d"]]);
});

test("a glob gives each key that it matches", () => {
  const values = openTree(makeTree(FILES)).values("*:port", { classes: ["web"], whereNot: { token: "first" } });
  expect(brief(values)).toEqual(["app:port=80 b,c", "db:port=5432 c"]);
});

test("hidden values are one group, so that it does not tell who shares a password", () => {
  const tree = openTree(makeTree(FILES));
  expect(brief(tree.values("token"))).toEqual(['token="(hidden)" a,b']);
  expect(brief(tree.values("token", { hide: "none" }))).toEqual(['token="first" a', 'token="second" b']);
});

test("a key that no node has is an error with a suggestion", () => {
  expect(openTree(makeTree(FILES)).values("app:prot").diagnostics).toMatchObject([
    { severity: "error", code: "key-not-found", help: 'did you mean "app:port"?' },
  ]);
});

test("a broken node is no node that lacks the key, and an unanswered call is unknown", () => {
  const files = { "nodes/bad.yml": "[", "nodes/n.yml": "pillars:\n  ip: {{ salt['network.ip']() }}" };
  const values = openTree(makeTree(files)).values("ip");
  expect([brief(values), values.lacking, values.failed]).toEqual([['ip="(unknown)" n'], [], ["bad"]]);
  expect(values.diagnostics.map(({ severity }) => severity)).toEqual(["error", "warning"]);
});

test("it serves reclass and a plain pillar", () => {
  const reclass = makeTree({ "reclass-config.yml": "", "nodes/n.yml": "parameters: {a: 1, b: '${a}'}" });
  expect(brief(openTree(reclass).values("b"))).toEqual(["b=1 n"]);
  const plain = plainTree({ "top.sls": "base: {'web*': [web]}", "web.sls": "port: 80" });
  expect(openTree(plain).values("port", { ids: ["web1", "db1"] })).toMatchObject({
    groups: [{ nodes: ["web1"] }],
    lacking: ["db1"],
  });
});
