import { expect, test } from "vitest";
import { toPlain } from "../../../../src/base/values/plain.js";
import { attempt, REPORT } from "../support.js";

const statement = ({ position, written, tag }) =>
  `${position.file.replace(/.*\/|\.yml/g, "")} ${tag ? `!${tag} ` : ""}${JSON.stringify(toPlain(written))}`;

/** The trace of a key, where the node `n` includes the classes `1`, `2` and so on, and the last layer is its own. */
function traced(layers, path, more = {}) {
  const names = layers.slice(1).map((_, index) => index + 1);
  const files = Object.fromEntries(names.map((name) => [`classes/${name}.yml`, `pillars: {${layers[name - 1]} }`]));
  const own = `classes: [${names}]\npillars: {${layers.at(-1)} }`;
  const { origins, dropped } = attempt({ ...files, "nodes/n.yml": own, ...more }, REPORT).resolution.trace(
    path.split(":"),
  );
  return [
    ...origins.flatMap(({ key, kind, setBy, overrides, hops }) => [
      `${key} ${kind}: ${[setBy, ...overrides].map(statement).join(" over ")}`,
      ...hops.map(
        (hop) =>
          `${">".repeat(hop.depth)} ${hop.reference} ${hop.found}${hop.fromHost ? " host" : ""}: ${statement(hop)}`,
      ),
    ]),
    ...dropped.map(
      ({ key, reason, entry, because }) => `${key} ${reason}: ${statement(entry)} by ${statement(because)}`,
    ),
  ];
}

test.each([
  ["overrides, the latest first", ["a: 1", "a: 2", "a: 3"], "a", ["a leaf: n 3 over 2 2 over 1 1"]],
  ["a removed key", ["a: 1", "a: 2", "a: !remove "], "a", ["a removed: n !remove null over 2 2 over 1 1"]],
  ["a map that only merged by its keys", ["a: {x: 1}", "a: {y: 2}"], "a", ["a:x leaf: 1 1", "a:y leaf: n 2"]],
  ["an empty map by its last line", ["a: 1", "a: {}", "a: {}"], "a", ["a leaf: n {} over 1 1"]],
  [
    "a map by the line that began it",
    ["a: 1", "a: {x: 1}", "a: {y: 2}"],
    "a:y",
    ["a:y leaf: n 2", 'a container: 2 {"x":1} over 1 1'],
  ],
  ["a map with a tag", ["a: !final {x: 1}"], "a", ['a container: n !final {"x":1}', "a:x leaf: n 1"]],
  [
    "what a list dropped",
    ["l: [1, 2]", "l: [1, !remove 2]"],
    "l",
    ["l:0 leaf: 1 1", "l removed: 1 2 by n 2", "l repeat: n 1 by 1 1"],
  ],
  [
    "references depth first, and each line once",
    ["b: $<c>.$<d>, c: 0, d: 2", "c: 1, a: $<b>.$<d>.$<e>, e: 3"],
    "a",
    [
      'a leaf: n "$<b>.$<d>.$<e>"',
      '> $<b> key: 1 "$<c>.$<d>"',
      ">> $<c> key: n 1",
      ">> $<d> key: 1 2",
      "> $<e> key: n 3",
    ],
  ],
  [
    "a reference inside a path",
    ["m: {x: 1}, k: x, a: $<m:$<k>>"],
    "a",
    ['a leaf: n "$<m:$<k>>"', "> $<m:$<k>> key: n 1", '>> $<k> key: n "x"'],
  ],
  [
    "a default",
    ["b: 1, a: $<no ?? $<b>>"],
    "a",
    ['a leaf: n "$<no ?? $<b>>"', '> $<no ?? $<b>> default: n "$<b>"', ">> $<b> key: n 1"],
  ],
  [
    "a secret's default hidden",
    ["a: !secret $<no ?? 1>"],
    "a",
    ['a leaf: n "(hidden)"', '> (hidden) default: n "(hidden)"'],
  ],
  ["another tool's text", ["a: '${HOME}'"], "a", ['a leaf: n "${HOME}"', '> ${HOME} nothing: n "${HOME}"']],
  ["an entry of a referenced map", ["m: {x: 1}", "a: $<m>"], "a:x", ['a:x leaf: n "$<m>"', "> $<m> key: 1 1"]],
])("a trace gives %s", (_, layers, path, expected) => {
  expect(traced(layers, path)).toEqual(expected);
});

test("a trace gives the export behind each entry of a query's list, and all of them behind its text", () => {
  const peers = { "nodes/p.yml": "exports: {r: 1}", "nodes/q.yml": "exports: {r: 1, s: 2}" };
  const query = "$[ if exports:r == 1 or exports:s == 3 ]";
  expect(traced([`a: '${query}'`], "a:1", peers).slice(1)).toEqual([`> ${query} query: n "q"`, ">> q key: q 1"]);
});
