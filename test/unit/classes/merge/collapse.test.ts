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
  ["a map over a list starts the run again", ["a: [1]", "a: {x: 1}"], { x: 1 }],
  ["so does a list over a map or a scalar", ["a: {x: 1}", "a: [1]", "a: 2", "a: [3]"], [3]],
  ["a reference below a value of another type is not looked up", ["a: $<no>", "a: [1]", "a: {x: 1}"], { x: 1 }],
  ["nor is one below a run that has ended", ["a: $<no>", "a: 1", "a: {x: 1}", "a: {y: 2}"], { x: 1, y: 2 }],
  ["nor one below a !remove", ["a: $<no>", "a: !remove ", "a: {x: 1}"], { x: 1 }],
  ["!remove of a key that nobody set does nothing", ["a: {x: !remove , y: 1}"], { y: 1 }],
  [
    "what a referenced map removed is not in it",
    ["d: {x: !remove }, a: {x: 1}", "a: $<d>", "a: {y: 2}"],
    { x: 1, y: 2 },
  ],
  ["a referenced list is the joined one", ["d: [1, 2], a: [0]", "d: [2, 3], a: $<d>"], [0, 1, 2, 3]],
  ["a removed key can come back", ["a: {x: 1}", "a: !remove ", "a: {y: 2}"], { y: 2 }],
])("%s", (_, layers, expected) => {
  const { plain, faults } = fold(layers);
  expect([plain.a, faults]).toEqual([expected, []]);
});

test("nothing may follow a final value, or replace a map above it", () => {
  expect(fold(["a: !final 1", "a: 2"]).faults).toEqual(["final-value in 2, 1"]);
  expect(fold(["a: {b: {c: !final 1}}", "a: 2"]).faults).toEqual(["final-value in 2, 1"]);
  expect(fold(["a: {c: !final 1}", "a: {d: 2}"]).faults).toEqual([]);
  expect(fold(["a: {c: !replace 1, d: $<e>}, e: 1", "a: 2"]).faults).toEqual([]);
  const [{ positions }] = fold(["a: !final 1", "a: 2"]).found;
  expect(positions.map(({ label }) => label)).toEqual([undefined, "made final here"]);
});

test("1 and 1.0 are one key, and '1' is another", () => {
  expect([...fold(["a: {1: x, '1': y}", "a: {1.0: z}"]).value.get("a").values()]).toEqual(["z", "y"]);
});

test.each([
  [["a: {x: 1}", "a: 1"], ["1 2"]],
  [["a: [1]", "a: {x: 1}"], ["1 2"]],
  [["a: {x: 1}", "a: !replace 1"], []],
  [["a: 1", "a: {x: 1}"], []],
  [["a: [1]", "b: [2], a: $<b>"], []],
])("the maps and lists that lose their type in %j are %j", (layers, expected) => {
  const changes = fold(layers, { lists: "replace" }).outcomes.flatMap(({ typeChanges }) => typeChanges);
  expect(changes.map((pair) => pair.map((layer) => layer.positions()[0].file).join(" "))).toEqual(expected);
});

test("a conflict names both types", () => {
  const [{ message }] = fold(["a: {x: 1}", "a: null"], { reclass: { allow_none_override: false } }).found;
  expect(message).toBe('"a" is a map, and null cannot merge over it');
});

const MUST_RESOLVE = { ignore_overwritten_missing_references: false };

test.each([
  ["refuses a change of type", {}, ["a: {x: 1}", "a: 1"], 1, ["type-conflict in 2, 1"]],
  ["allows the change that an option names", { allow_scalar_over_dict: true }, ["a: {x: 1}", "a: 1"], 1, []],
  ["lets a list take a scalar in", { allow_list_over_scalar: true }, ["a: 1", "a: [2]"], [1, 2], []],
  ["excuses a missing reference under a scalar", {}, ['a: "${no}"', "a: 1"], 1, []],
  ["does not excuse one under a map", {}, ['a: "${no}"', "a: {}"], {}, ["unresolved-reference in 1"]],
  ["does not excuse the last one", {}, ["a: 1", 'a: "${no}"'], "${no}", ["unresolved-reference in 2"]],
  [
    "does not excuse one over a map",
    {},
    ["b: 0", "a: {}", 'a: "${no}"', "a: null"],
    null,
    ["unresolved-reference in 3", "type-conflict in 3, 2"],
  ],
  ["excuses a path that a missing reference builds", {}, ['a: "${x:${no}}"', "a: 1"], 1, []],
  ["takes a default for the value", {}, ['a: "${no::[1]}"', "a: [2]"], [1, 2], []],
  ["looks up an overridden reference for its type", {}, ['m: {}, a: "${m}"', "a: 1"], 1, ["type-conflict in 2, 1"]],
  ["leaves overridden text alone", {}, ['a: "x${no}"', "a: 1", "a: ~"], null, []],
  ["leaves it alone beside a reference too", {}, ['a: "x${no}"', 'b: 1, a: "${b}"'], 1, []],
  ["can demand an overridden reference", MUST_RESOLVE, ['a: "${no}"', "a: 1"], 1, ["unresolved-reference in 1"]],
  ["can demand one in overridden text", MUST_RESOLVE, ['a: "x${no}"', "a: 1"], 1, ["unresolved-reference in 1"]],
  ["looks up nothing that ~ replaces", MUST_RESOLVE, ['a: "${no}"', "~a: {x: 1}", "a: {y: 2}"], { x: 1, y: 2 }, []],
  ["merges k and ~k of one map in order", {}, ["a: {x: 1}, ~a: {y: 2}"], { y: 2 }, []],
  ["does so below another map too", {}, ["a: {k: [1], =k: [2]}"], { k: [1, 2] }, []],
  ["lets ~ replace a map that holds a constant", {}, ["a: {=x: 1}", "~a: 2"], 2, []],
  ["appends entries that it has", {}, ["b: 1, a: [1]", 'a: ["${b}"]'], [1, 1], []],
  ["makes keys text once they merge", {}, ["~a: {80: x}", "a: {'80': y}"], { 80: "y" }, []],
  ["leaves out what a referenced map removed", {}, ["d: {x: !remove }, a: {x: 1}", 'a: "${d}"'], { x: 1 }, []],
  ["ends no path in a list", {}, ['l: [1], a: "${l:0}"'], "${l:0}", ["unresolved-reference in 1"]],
  ["gives a default for a removed key", {}, ["m: !remove , n: 1", 'a: "${m::1}${m:x::2}"'], "12", []],
  ["gives none below a scalar", {}, ['m: 1, a: "${m:x::2}"'], "${m:x::2}", ["unresolved-reference in 1"]],
  ["gives none for the key itself", {}, ['a: "${a::2}"'], "${a::2}", ["unresolved-reference in 1"]],
  ["gives none where the path is not known", {}, ['a: "${${no}::2}"'], "${${no}::2}", ["unresolved-reference in 1"]],
  ["can ignore what follows a constant", { strict_constant_parameters: false }, ["=a: 1", "a: 2"], 1, []],
])("reclass %s", (_, reclass, layers, expected, expectedFaults) => {
  const { plain, faults } = fold(layers, { reclass });
  expect([plain.a, faults]).toEqual([expected, expectedFaults]);
});

test("reclass keeps the types of keys under ~, and their lines once they merge", () => {
  const keysOf = (layers) => [...fold(layers, { reclass: {} }).value.get("a").keys()];
  expect([keysOf(["~a: {80: x}"]), keysOf(["~a: {80: x}", "a: {81: y}"])]).toEqual([[80], ["80", "81"]]);
  expect(fold(["~a: {80: {}}", "a: {80: 1}"], { reclass: {} }).faults).toEqual(["type-conflict in 2, 1"]);
});
