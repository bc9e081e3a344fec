import fc from "fast-check";
import { expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { readFast } from "../../../src/yaml/fast-reader.js";
import { readFully } from "../../../src/yaml/full-reader.js";
import { Tag } from "../../../src/yaml/parsed.js";
import { placesOf } from "../../../src/yaml/places.js";
import { seeded } from "../../support/seeded.js";
import { typed } from "../../support/values.js";
import { TEXTS, USUAL } from "./texts.js";

function described(value) {
  if (value instanceof Tag) return [value.name, described(value.value)];
  if (value instanceof Map) return ["map", placesOf(value).offsets, [...value].map((entry) => entry.map(described))];
  return Array.isArray(value) ? ["list", placesOf(value).offsets, value.map(described)] : typed(value);
}

/** All that a reader makes of a text: values, places, extents and warnings, or errors. Undefined if it declines. */
function outcome(read, text, flavour) {
  try {
    const reading = read(new SourceFile("file", text), { flavour, tags: ["!replace", "!remove"], predictsSalt: true });
    return reading && JSON.stringify({ ...reading, value: described(reading.value) });
  } catch (error) {
    return JSON.stringify(diagnosticsOf(error));
  }
}

test.each(Object.entries(USUAL))("the fast path reads %s", (_, text) => {
  expect(outcome(readFast, text, "salt")).toBe(outcome(readFully, text, "salt"));
  expect(outcome(readFast, text, "salt")).toContain('"value"');
});

test.each(Object.entries(TEXTS))("on %s, the fast path declines or agrees with the full reader", (_, texts) => {
  const settings = seeded(5000);
  const taken = new Set();
  const property = fc.property(texts, fc.constantFrom("salt", "pyyaml"), (text, flavour) => {
    const fast = outcome(readFast, text, flavour);
    if (fast === undefined) return;
    taken.add(text);
    expect(fast).toBe(outcome(readFully, text, flavour));
  });
  fc.assert(property, settings);
  expect(taken.size).toBeGreaterThan(settings.numRuns / 50);
});
