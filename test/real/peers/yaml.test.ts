import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { readYaml } from "../../../src/yaml/read.js";
import { seeded } from "../../support/seeded.js";
import { typed } from "../../support/values.js";
import { TEXTS } from "../../unit/yaml/texts.js";
import { ask } from "./ask.js";

const joined = (pieces, maxLength, separator = "") =>
  fc.array(fc.constantFrom(...pieces), { minLength: 1, maxLength }).map((parts) => parts.join(separator));

const scalars = joined(
  [..."00117899__..::+-eExbo", "e+", "0x", "0b", "F", "inf", "nan", "yes", "Off", "NULL", "~", "59", "9".repeat(18)],
  6,
);

const blocks = fc
  .tuple(
    fc.constantFrom("|", ">"),
    fc.constantFrom("", "-", "+", "2", "+1"),
    joined(["  a", "   b", "", " ", "  ", "    ", "  # c", "z: 1"], 5, "\n"),
  )
  .map(([style, indicator, body]) => `k: ${style}${indicator}\n${body}`);

const mergeKeys = joined(
  ["<<: *a", "<<: *b", "<<: [*a, *b]", "<<: {z: 0}", "!!merge <<: *a", "x: 3", "y: 4", "w: 5"],
  3,
  ", ",
).map((entries) => `a: &a {x: 1, v: 1}\nb: &b {y: 2, x: 2}\nk: {${entries}}`);

const LINES = [
  "a:",
  "b: 1",
  "c: [x, y]",
  "d: {e: 1, f}",
  "- g",
  "- h: 2",
  "- - i",
  "-",
  "j: 'k",
  "l'",
  'm: "n\\t',
  'o"',
  "p q",
  "# r",
  "",
];
const MORE_LINES = [
  "s: &s",
  "t: *s",
  "u: !!str 1",
  "v: [",
  "w,",
  "]",
  "? x",
  ": y",
  "1: a",
  "1.0: b",
  "on: c",
  "z: a #b",
  "z: a#b",
  "---",
];
const documents = fc
  .array(fc.tuple(fc.constantFrom("", "", "", " ", "  ", "  ", "    "), fc.constantFrom(...LINES, ...MORE_LINES)), {
    minLength: 1,
    maxLength: 5,
  })
  .map((lines) => lines.map((line) => line.join("")).join("\n"));

const flow = joined([..."ab1:,-#  ", "?a", ": ", ", ", "[", "]", "{", "}", "'q'", '"q"'], 6).map(
  (inside) => `k: [${inside}]`,
);

/** The refusals that the manual lists, as `text: message`. Salt reads each of these texts, and loses some of it. */
const LOSES_DATA = /no-break space|a block's first line|!.*unknown tag|&[\w-]+:.*not valid YAML/s;

function ours(text, flavour) {
  try {
    return { value: typed(readYaml(new SourceFile("file", text), { flavour, tags: [], predictsSalt: true })) };
  } catch (error) {
    return { error: diagnosticsOf(error).find(({ severity }) => severity === "error").message };
  }
}

describe.each([
  ["Salt's loader", "salt_yaml", "salt"],
  ["PyYAML", "pyyaml", "pyyaml"],
])("beside %s", (_, tool, flavour) => {
  /** Where both read a text, they read the same. Gives the texts that only we refuse. */
  function compare(arbitrary) {
    const texts = [...new Set(fc.sample(arbitrary, seeded(3000)))];
    const theirs = ask(tool, texts);
    const pairs = texts.map((text, index) => ({ text, ours: ours(text, flavour), theirs: theirs[index] }));
    // Dates stay text here.
    const read = pairs.filter(({ theirs }) => "value" in theirs && !JSON.stringify(theirs).includes('"date'));
    expect(read.length).toBeGreaterThan(texts.length / 20);
    expect(
      read
        .filter(({ ours, theirs }) => "value" in ours && JSON.stringify(ours) !== JSON.stringify(theirs))
        .slice(0, 8)
        .map((pair) => JSON.stringify(pair.text)),
    ).toEqual([]);
    return read.filter(({ ours }) => "error" in ours).map(({ text, ours }) => `${JSON.stringify(text)}: ${ours.error}`);
  }

  test.each([
    ["scalars", scalars.map((text) => `k: ${text}`)],
    ["block scalars", blocks],
    ["merge keys", mergeKeys],
    ["documents", documents],
    ["flow collections", flow],
    ...Object.entries(TEXTS),
  ])("%s have the same values, and are refused only where that loses data", (_, arbitrary) => {
    expect(
      compare(arbitrary)
        .filter((refusal) => !LOSES_DATA.test(refusal))
        .slice(0, 8),
    ).toEqual([]);
  });
});

test("what Salt's loader refuses is refused in a file that Salt reads, and read in any other", () => {
  const texts = [
    "a: 1\n\t\nb: 2",
    "a: 'x'\n  \t# why\nb: 2",
    "a:\n  -\tb",
    "a: |\n  \tb",
    "a: &x 1\nb: &x 2",
    "a: &x.y 1",
    "a:\n  : 1",
    "a: {b\n  c: 1}",
    "a: [::1]",
    "a: =",
    "a: [<<]",
  ];
  expect(ask("salt_yaml", texts).filter((answer) => "value" in answer)).toEqual([]);
  expect(texts.filter((text) => !ours(text, "salt").error?.startsWith("Salt cannot read"))).toEqual([]);
  for (const text of texts)
    expect(readYaml(new SourceFile("file", text), { flavour: "salt", tags: [] }).has("a")).toBe(true);
});
