import { expect, test } from "vitest";
import { fold } from "./support.js";

test.each([
  ["an integer key", ["m: {80: x}, a: $<m:80>"], "x"],
  ["a string key before the integer", ["m: {80: x, '80': y}, a: $<m:80>"], "y"],
  ["a list, by no word", ["l: [1], a: $<l:x ?? none>"], "none"],
  ["a key that was removed", ["k: 1", "k: !remove , a: $<k ?? none>"], "none"],
  ["one that was removed and never set", ["k: !remove , a: $<k ?? none>"], "none"],
  ["a key below one", ["k: {x: 1}", "k: !remove , a: $<k:x ?? none>"], "none"],
  ["one that a referenced map removed", ["d: {x: !remove }, m: $<d>", "m: {y: 1}, a: $<m:x ?? none>"], "none"],
  ["one that two referenced maps removed", ["d: {x: !remove }, m: $<d>", "m: $<d>, a: $<m:x ?? none>"], "none"],
  ["a key whose value is another reference", ["a: $<b>, b: x$<c>, c: [] ", "c: 1"], "x1"],
  ["a path with a default inside it", ["m: {x: 1}, a: $<m:$<no ?? x>>"], 1],
])("a reference finds %s", (_, layers, expected) => {
  const { plain, faults } = fold(layers);
  expect([plain.a, faults]).toEqual([expected, []]);
});

test.each([
  [["a: x$<a>"]],
  [["a: !replace x$<a>"]],
  [["a: {x: 1}", "a: x$<a>"]],
  [["a: $<a>", "a: {x: 1}"]],
  [["a: $<a:x>", "a: {x: 1}"]],
  [["a: !append [$<a>]"]],
  [["a: [{k: !replace $<a>}]"]],
  [["d: {k: $<a:k>}, a: $<d>", "a: {y: 1}"]],
  [["d: {k: [$<a:k>]}, a: $<d>", "a: {y: 1}"]],
])("in %j, a path to the key that holds it is missing, and no cycle", (layers) => {
  expect(fold(layers).found).toMatchObject([
    { code: "unresolved-reference", help: expect.stringContaining("the very key") },
  ]);
});

test("an alias of an overridden reference finds what overrode it", () => {
  expect(fold(["a: &r x$<a>, b: *r", "a: {}", "a: 1"]).plain).toEqual({ a: 1, b: "x1" });
});

test.each([
  ["m: {}, a: $<m:x:y>", '"m" has no "x" in it'],
  ["m: 1, a: $<m:x>", '"m" has no "x" in it'],
  ["m: {xx: !remove }, a: $<m:xx>", '"m" has no "xx" in it'],
  ["m: {host: 1}, a: $<m:hots:x>", 'did you mean "m:host:x"? Or if'],
])("the help for %s is %s", (layer, help) => {
  expect(fold([layer]).found[0].help).toContain(help);
});

test("a missing reference inside a path is reported, and the path is not", () => {
  const messagesOf = (layer) => fold([layer]).found.map(({ message }) => message);
  expect(messagesOf("m: {}, a: $<m:$<nothing>>")).toEqual(["a reference inside this text finds nothing"]);
  expect(messagesOf("m: {}, a: $<m:$<m:$<nothing>>>")).toHaveLength(1);
  expect(messagesOf("m: {}, k: x, a: $<m:$<k>>")).toEqual(['nothing is found at "$<m:$<k>>"']);
  expect(fold(["m: {}, a: $<m:$<m>>"]).faults).toEqual(["reference-type in 1"]);
});

test("only the first fifty misses of a node get a suggestion", () => {
  const { found } = fold([`host: 1, l: [${Array(52).fill("x$<hots>").join(", ")}]`]);
  expect(found.map(({ help }) => help.startsWith("did you mean")).lastIndexOf(true)).toBe(49);
});
