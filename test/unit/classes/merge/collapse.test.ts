import { expect, test } from "vitest";
import { fold } from "../expand/support.js";

test.each([
  ["maps merge key by key", ["a: {x: 1}", "a: {y: 2}"], { x: 1, y: 2 }],
  ["a scalar between two maps starts the run again", ["a: {x: 1}", "a: off", "a: {y: 2}"], { y: 2 }],
  ["null overrides", ["a: {x: 1}", "a: null"], null],
  ["a reference merges as its value would", ["d: {x: 1}, a: off", "a: $<d>", "a: {y: 2}"], { x: 1, y: 2 }],
  ["a tag does not act through a reference", ["a: [1]", "d: !replace [2], a: $<d>"], [1, 2]],
  ["an overridden reference is never looked up", ["a: $<nowhere>", "a: 1"], 1],
  ["!replace starts afresh", ["a: {x: 1}", "a: !replace {y: 2}", "a: {z: 3}"], { y: 2, z: 3 }],
  ["!remove takes the key out", ["a: 1", "a: !remove "], undefined],
  ["a removed key can come back", ["a: {x: 1}", "a: !remove ", "a: {y: 2}"], { y: 2 }],
])("%s", (_, layers, expected) => {
  const { plain, faults } = fold(layers);
  expect([plain.a, faults]).toEqual([expected, []]);
});

test("nothing may follow a final value, or replace a map above it", () => {
  expect(fold(["a: !final 1", "a: 2"]).faults).toEqual(["final-value in 2, 1"]);
  expect(fold(["a: {b: {c: !final 1}}", "a: 2"]).faults).toEqual(["final-value in 2, 1"]);
  expect(fold(["a: {c: !final 1}", "a: {d: 2}"]).faults).toEqual([]);
});

test("a map that a scalar replaces is a change of type, unless a tag says so", () => {
  const changes = (later) => fold(["a: {x: 1}", later]).outcomes.flatMap(({ typeChanges }) => typeChanges).length;
  expect([changes("a: 1"), changes("a: !replace 1")]).toEqual([1, 0]);
});

test.each([
  ["refuses a change of type", {}, ["a: {x: 1}", "a: 1"], 1, ["type-conflict in 2, 1"]],
  ["allows the change that an option names", { allow_scalar_over_dict: true }, ["a: {x: 1}", "a: 1"], 1, []],
  ["lets a list take a scalar in", { allow_list_over_scalar: true }, ["a: 1", "a: [2]"], [1, 2], []],
  ["excuses a missing reference under a scalar", {}, ['a: "${no}"', "a: 1"], 1, []],
  ["does not excuse one under a map", {}, ['a: "${no}"', "a: {}"], {}, ["unresolved-reference in 1"]],
  ["can ignore what follows a constant", { strict_constant_parameters: false }, ["=a: 1", "a: 2"], 1, []],
])("reclass %s", (_, reclass, layers, expected, expectedFaults) => {
  const { plain, faults } = fold(layers, { reclass });
  expect([plain.a, faults]).toEqual([expected, expectedFaults]);
});
