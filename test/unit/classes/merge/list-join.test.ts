import { describe, expect, test } from "vitest";
import { fold } from "../expand/support.js";

function joined(layers, options) {
  const { plain, faults } = fold(layers, options);
  expect(faults).toEqual([]);
  return plain.l;
}

test.each([
  ["an inherited entry is not added again", ["l: [1, 2]", "l: [2, 3]"], [1, 2, 3]],
  ["repeats in one list stay", ["l: [1]", "l: [2, 2]"], [1, 2, 2]],
  ["types count", ["l: [1]", "l: ['1', true]"], [1, "1", true]],
  ["entries are compared once expanded", ["p: 22, l: [22, 23]", "l: [!remove 23, $<p>, 80, 80]"], [22, 80, 80]],
  ["an entry may refer to an inherited one", ["l: [a]", "l: [$<l:0>-b]"], ["a", "a-b"]],
  ["an index counts after later removals", ["l: [a, b]", "l: [!remove a, $<l:0>-c]"], ["b", "b-c"]],
  ["a removal leaves later entries alone", ["l: [1]", "l: [!remove 1]", "l: [1]"], [1]],
  ["an entry that was removed is no longer inherited", ["l: [1]", "l: [2]", "l: [!remove 1, 1]"], [2, 1]],
  [
    "an entry may refer to an earlier one of its own list",
    ["l: [a]", "l: [b, $<l:1>-c, $<l:2>-d]"],
    ["a", "b", "b-c", "b-c-d"],
  ],
  ["a removal may refer to the list as another key has it", ["m: [a, b], l: $<m>", "l: [!remove $<m:0>]"], ["b"]],
  ["!append keeps repeats", ["l: [1]", "l: !append [1]"], [1, 1]],
  ["a caret replaces", ["l: [1]", "l: [^, 2]"], [2]],
  ["a secret equals its value", ["l: [a]", "l: [!secret a, !secret b]"], ["a", "b"]],
])("%s", (_, layers, expected) => {
  expect(joined(layers)).toEqual(expected);
});

test.each([
  [["first: $<l:0>, l: [a, b]", "l: [!remove a]"], "b"],
  [["first: $<l:0>, l: [a, b]", "l: [c]", "l: [!remove a]"], "b"],
  [["first: $<l:0>, l: [a, b]", "l: [!remove a]", "l: [!remove b, c]"], "c"],
  [["first: $<l:5 ?? none>, l: [a]", "l: [a]"], "none"],
])("an index that is asked for before the list of %j is %s", (layers, first) => {
  expect(fold(layers).plain.first).toBe(first);
});

test("an inherited entry may need a later one while the two are compared", () => {
  expect(joined(["l: [a, $<second>-x]", "second: $<l:0>, l: [b]"])).toEqual(["a", "a-x", "b"]);
});

test("each dropped entry says why, and a repeat names the first of its kind", () => {
  const [{ value }] = fold(["l: [1, 1, 2]", "l: [1, !remove 2]"]).outcomes;
  const told = value.dropped.map(({ reason, entry, because }) => [reason, entry.value, because.key]);
  expect(told).toEqual([
    ["removed", 2, 0],
    ["repeat", 1, 0],
  ]);
});

test("entries that have failed are not taken for one another", () => {
  expect(fold(["l: [x$<m>], m: {}", "l: [y$<m>, [z$<m>]]", "l: [[w$<m>]]"], { forReport: true }).plain.l).toHaveLength(
    4,
  );
  expect(fold(["l: [x$<m>], m: {}", "l: [y$<m>]"]).plain.l).toHaveLength(2);
});

describe("lists: replace", () => {
  test.each([
    ["the later list wins", ["l: [1]", "l: [2]"], [2]],
    ["also through a reference, and what it replaces is not looked up", ["l: $<no>", "m: [2], l: $<m>"], [2]],
    ["!append joins the last list", ["l: [1]", "l: [2]", "l: !append [2]"], [2, 2]],
    ["a list with a !remove edits the inherited one", ["l: [1, 2]", "l: [!remove 1, 3]"], [2, 3]],
  ])("%s", (_, layers, expected) => {
    expect(joined(layers, { lists: "replace" })).toEqual(expected);
  });
});

describe("list_keys", () => {
  const a = (rest) => ({ n: "a", ...rest });
  test.each([
    [
      "entries merge in the place of the first",
      ["l: [{n: a, x: 1}, 5]", "l: [6, {n: a, y: 2}, 5]"],
      [a({ x: 1, y: 2 }), 5, 6],
    ],
    ["also within one list", ["l: [{n: a, x: 1}, {n: a, x: 2}]"], [a({ x: 2 })]],
    ["the field is expanded", ["v: a, l: [{n: a}]", "l: [{n: $<v>, x: 1}]"], [a({ x: 1 })]],
    ["an entry or a list may be a reference", ["e: {n: a, x: 1}, l: [$<e>]", "m: [{n: a}], l: $<m>"], [a({ x: 1 })]],
    ["tags act inside an entry", ["l: [{n: a, x: 1, g: [1]}]", "l: [{n: a, g: [^, 2], x: !remove }]"], [a({ g: [2] })]],
    ["a removal needs only the field", ["l: [{n: a, x: 1}]", "l: [!remove {n: a}, {n: a, y: 2}]"], [a({ y: 2 })]],
    ["a map without the field joins as usual", ["l: [{x: 1}]", "l: [{x: 1}, {x: 2}]"], [{ x: 1 }, { x: 2 }]],
    [
      "an entry may refer to another",
      ["l: [{n: a, x: 1}]", "l: [{n: b, x: $<l:0:x>}]"],
      [a({ x: 1 }), { n: "b", x: 1 }],
    ],
  ])("%s", (_, layers, expected) => {
    expect(joined(layers, { listKeys: { l: "n" } })).toEqual(expected);
  });

  test.each(["unique", "append", "replace"])("beat lists: %s", (lists) => {
    expect(joined(["l: [{n: a, x: 1}]", "l: [{n: a, y: 2}]"], { lists, listKeys: { l: "n" } })).toEqual([
      a({ x: 1, y: 2 }),
    ]);
  });

  test("a path acts on its own list only, and a star also below a key that another path names", () => {
    const layer = (value) => `m: {k: {in: [{p: 1, v: ${value}}]}}, l: [{n: a, in: [{n: a, v: ${value}}]}]`;
    const { plain } = fold([layer(1), layer(2)], { listKeys: { "m:k:other": "p", "m:*:in": "p", "l:*:in": "n" } });
    expect([plain.m.k.in, plain.l.length]).toEqual([[{ p: 1, v: 2 }], 2]);
  });

  test("a star is any key, or any entry of a list", () => {
    const listKeys = { l: "n", "l:*:in": "p", "m:*:in": "p" };
    const layer = (value) =>
      `l: [{n: a, in: [{p: 1, v: ${value}}]}], m: {k: {in: [{p: 1, v: ${value}}], other: [{p: 1, v: ${value}}]}}`;
    const { plain } = fold([layer(1), layer(2)], { listKeys });
    const [first, second] = [1, 2].map((v) => ({ p: 1, v }));
    expect(plain).toEqual({ l: [a({ in: [second] })], m: { k: { in: [second], other: [first, second] } } });
  });
});
