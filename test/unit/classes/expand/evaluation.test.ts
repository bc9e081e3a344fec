import { expect, test } from "vitest";
import { Marked } from "../../../../src/classes/document/unresolved.js";
import { Evaluation, FAILED, Phase } from "../../../../src/classes/expand/evaluation.js";
import { fold } from "./support.js";

test("a step is worked out once, even where its result is null", () => {
  let runs = 0;
  const phase = new Phase(() => (runs++ === 0 ? null : "again"));
  const evaluation = new Evaluation(() => {});
  const pending = new Marked(undefined, 1);
  expect([evaluation.run(phase, pending), evaluation.run(phase, pending)]).toEqual([null, null]);
});

test("references chain in any order, and nest", () => {
  expect(fold(["a: $<m:$<k>>, k: $<j>, j: x, m: {x: 7}"]).plain.a).toBe(7);
});

test("a chain may be deeper than the stack", () => {
  const links = Array.from({ length: 1900 }, (_, index) => `k${index}: x$<k${index + 1}>`);
  expect(fold([`${links.join(", ")}, k1900: ''`]).plain.k0).toBe("x".repeat(1900));
});

test("a cycle lists only its own references, and has a line even where it is made of merged entries", () => {
  expect(fold(["z: $<a>, a: $<b>, b: $<a>"]).found[0].positions).toHaveLength(2);
  const { found } = fold(["a: {x: $<b>}, b: $<a>", "b: {y: 1}"]);
  expect(found.map(({ code, positions }) => [code, positions.length > 0])).toEqual([["reference-cycle", true]]);
});

test("a cycle is reported once with each hop, and what needs it fails in silence", () => {
  const { value, found } = fold(["a: $<b>, b: x$<c>, c: $<a>, d: y$<a>, e: $<d>"]);
  expect(found.map(({ message }) => message)).toEqual(["references form a cycle: $<b> -> $<c> -> $<a> -> $<b>"]);
  expect([value.get("d"), value.get("e")]).toEqual([FAILED, FAILED]);
});

test.each([
  [["l: [sh, $<l>]"], ["sh", "$<l>"]],
  [
    ["l: [sh]", "l: [exec $<l>]"],
    ["sh", "exec $<l>"],
  ],
  [["l: [{value: $<l>}]"], [{ value: "$<l>" }]],
])("a list that names its own key has a missing reference, not a cycle: %j", (layers, expected) => {
  const { plain, found } = fold(layers);
  expect([plain.l, found.map(({ code }) => code)]).toEqual([expected, ["unresolved-reference"]]);
});

test("an alias of an overridden list still finds the list that took its place", () => {
  expect(fold(["l: &t [$<l>], k: *t", "l: [^, 1]"]).plain).toEqual({ l: [1], k: [[1]] });
});

test.each([
  ['PASSWORD: 1, a: "${PASSWORD:-hunter2}"'],
  ['PASSWORD: 1, a: "${PASSWORD=hunter2}"'],
  ["a: $<b ?? hunter2>, b: $<a>"],
  ["a: x$<b ?? hunter2>, b: [1]"],
  ['a: !secret "x${hunter2}"'],
  ["a: $<m:$<p>>, m: {}, p: !secret hunter2"],
])("no value reaches the finding about %s", (layer) => {
  const { found } = fold([layer]);
  expect(found).toHaveLength(1);
  expect(found[0].message + found[0].help).not.toContain("hunter2");
});
