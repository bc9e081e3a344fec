import { expect, test } from "vitest";
import { openWorkspace } from "../../../../src/workspace/workspace.js";
import { makeTree } from "../../../support/trees.js";
import { attempt, REPORT } from "../support.js";

const CALL = "{{ salt['mine.get']('a') }}";

const filesFor = (query, peers) => ({
  ...Object.fromEntries(
    peers.map((exports, index) => [`nodes/p${index}.yml`, `exports:\n  ${exports.replaceAll(", ", "\n  ")}`]),
  ),
  "nodes/n.yml": `pillars:\n  one: 1\n  q: $[ ${query} ]`,
});

test.each([
  ["if exports:a == 1", ["a: 1", "a: 1.0", "a: true", "a: '1'", "a: 2", "b: 1"], ["p0", "p1", "p2"]],
  ["if exports:a != 1", ["a: 1", "a: 2", "b: 1"], ["p1"]],
  ["if exports:a == self:one", ["a: 1", "a: x"], ["p0"]],
  ["if exports:a == 1 and exports:b == 1", ["a: 1, b: 1", "a: 1", "b: 1"], ["p0"]],
  ["if exports:a == 1 or exports:b == 1", ["a: 1", "b: 1", "a: 2"], ["p0", "p1"]],
  ["if exports:a == 1 or exports:b == 1 and exports:c == 1", ["a: 1", "a: 1, c: 1", "b: 1"], ["p1"]],
  ["exports:b if exports:a == 1", ["a: 1", "a: 1, b: 2"], { p1: 2 }],
  ["if exports:a == 1 or exports:b == 1", ["a: 1, b: $<no>"], ["p0"]],
  ["if exports:a == 1 and exports:b == 1", ["a: 2, b: $<no>"], []],
  ["+IgnoreErrors exports:a", ["a: $<no>", "a: 1"], { p1: 1 }],
  ["+IgnoreErrors exports:a", ["a: $<no>"], {}],
])("$[ %s ] over %j", (query, peers, answer) => {
  const { pillars, faults } = attempt(filesFor(query, peers));
  expect([pillars?.q, faults]).toEqual([answer, []]);
});

test.each([
  ["if exports:a == 1 or exports:b == 1", "b: 1", ["p0"]],
  ["if exports:a == 1 or exports:b == 1", "b: 2", "(unknown)"],
  ["if exports:a == 1 and exports:b == 1", "b: 2", []],
  ["if exports:a == 1 and exports:b == 1", "b: 1", "(unknown)"],
])("with an unknown a, a report answers $[ %s ] over %s", (query, rest, answer) => {
  expect(attempt(filesFor(query, [`a: ${CALL}, ${rest}`]), REPORT).pillars.q).toEqual(answer);
});

test("an operand that has failed fails the query with no second report", () => {
  const files = { ...filesFor("", ["a: 1"]), "nodes/n.yml": "pillars:\n  m: {}\n  q: $[ if exports:a == x$<m> ]" };
  expect(attempt(files).faults).toEqual(["error reference-type nodes/n.yml:3"]);
});

test("a peer's fault names the query that needed it, and is not lost among warnings", () => {
  const peers = Array(12).fill("a: $<no>");
  const { diagnostics } = attempt({
    ...filesFor("exports:a", peers),
    "nodes/z.yml": "exports: {a: x$<m>}\npillars: {m: []}",
    "pillarclass.yml": "rules: {unresolved-reference: warning}",
  });
  expect(diagnostics.map(({ severity }) => severity)).toEqual([...Array(10).fill("warning"), "error"]);
  expect(diagnostics.at(-1).positions.map(({ label }) => label)).toEqual([undefined, "needed by this query"]);
});

test("nodes share an answer only where they ask the same, of the same environment", () => {
  const asker = (environment, role) =>
    `environment: ${environment}\nexports: {role: ${role}}\npillars:\n  role: ${role}\n  q: $[ if exports:role == self:role ]`;
  const root = makeTree({
    "nodes/a.yml": asker("x", 1),
    "nodes/b.yml": asker("x", 1),
    "nodes/c.yml": asker("x", 2),
    "nodes/d.yml": asker("y", 1),
  });
  const request = openWorkspace({ root }).request();
  const [a, b, c, d] = [..."abcd"].map((id) => request.resolve(id).pillars.get("q"));
  expect([a, c, d]).toEqual([["a", "b"], ["c"], ["d"]]);
  expect(b).toBe(a);
});
