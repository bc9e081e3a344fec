import fc from "fast-check";
import { expect, test } from "vitest";
import { SourceFile } from "../../src/diagnostics/source.js";
import { placesOf } from "../../src/yaml/places.js";
import { readTokens } from "../../src/yaml/read.js";
import { parseTokens } from "../../src/yaml/syntax.js";
import { TidyReader } from "../../src/yaml/tidy.js";
import { seeded } from "../support/seeded.js";
import { typed } from "../support/values.js";

const TIDY = [
  "---\na: 1\nb:\n  c: x y # why\n\n  # more\n  d:\n  - 'e'\n  - f: \"g\"\n    h: [i, {j: 1.0}]\n  - - k\nl:\nm: {}\n",
  "# top\na:\n    - |\n      one\n\n      two\n    - >-\n      three\n'b': [ 1, [] ]\n\"c\":\n  text\n",
];
const PIECES = [..." \n\n-:,[]{}#&*!|>'\"%@?a1", "  ", ": ", "- ", "\n  ", "\n- ", "\na: ", "---", "...", "<<: ", ""];
const slip = fc.tuple(fc.nat(), fc.nat(2), fc.constantFrom(...PIECES));

const offsetsIn = (value) =>
  value instanceof Map || Array.isArray(value) ? [placesOf(value).offsets, [...value.values()].map(offsetsIn)] : [];

test("whatever the short cut for tidy files reads, the whole reader reads the same, at the same places", () => {
  const taken = [];
  const property = fc.property(fc.constantFrom(...TIDY), fc.array(slip, { maxLength: 3 }), (start, slips) => {
    const text = slips.reduce(
      (sofar, [at, cut, piece]) => sofar.slice(0, at % sofar.length) + piece + sofar.slice((at % sofar.length) + cut),
      start,
    );
    const source = new SourceFile("file", text);
    const quick = new TidyReader(source, "salt").read(parseTokens(source));
    if (quick === undefined) return;
    taken.push(text);
    const whole = readTokens(parseTokens(source), source, { flavour: "salt", tags: [] }, []);
    expect(JSON.stringify([typed(quick), offsetsIn(quick)]), JSON.stringify(text)).toBe(
      JSON.stringify([typed(whole), offsetsIn(whole)]),
    );
  });
  fc.assert(property, seeded(10_000));
  expect(new Set(taken).size).toBeGreaterThan(100);
});
