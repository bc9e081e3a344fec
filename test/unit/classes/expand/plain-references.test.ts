import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { diagnosticsOf } from "../../../../src/base/diagnostics/tree-error.js";
import { LIMITS } from "../../../../src/base/values/limits.js";
import { PlainReferences } from "../../../../src/classes/expand/plain-references.js";
import { seeded } from "../../../support/seeded.js";
import { fold } from "./support.js";

const key = fc.constantFrom("a", "b", "c", "d", "m", "m:a", "m:b", "none");
const reference = fc.oneof(
  key.map((path) => `$<${path}>`),
  key.map((path) => `$<${path} ?? 7>`),
);
const scalar = fc.oneof(
  fc.constantFrom("x", "1", "1.0", "true", "null", "!secret s", "y".repeat(200)),
  reference.map((text) => `"${text}"`),
  reference.map((text) => `!secret "${text}"`),
  fc.tuple(reference, reference).map(([one, other]) => `"${one}-${other}"`),
);
const layer = fc
  .array(scalar, { minLength: 6, maxLength: 6 })
  .map(([a, b, c, d, inA, inB]) => `a: ${a}, b: ${b}, c: ${c}, d: ${d}, m: {a: ${inA}, b: ${inB} }`);

function theLongWay(work) {
  const spy = vi.spyOn(PlainReferences.prototype, "expand").mockReturnValue(undefined);
  try {
    return work();
  } finally {
    spy.mockRestore();
  }
}

test("the short way gives the values and the findings of the long way", () => {
  const outcome = (layers, forReport) => {
    try {
      const { value, found } = fold(layers, { forReport });
      return { value: [...value], found };
    } catch (error) {
      return { found: diagnosticsOf(error) };
    }
  };
  fc.assert(
    fc.property(fc.array(layer, { minLength: 1, maxLength: 2 }), fc.boolean(), (layers, forReport) => {
      expect(outcome(layers, forReport)).toEqual(theLongWay(() => outcome(layers, forReport)));
    }),
    seeded(300),
  );
});

test.each(["from its start", "from its end"])("a chain's plain end counts towards the limit, met %s", (order) => {
  const chain = (length) => {
    const links = [...Array.from({ length }, (_, index) => `k${index}: $<k${index + 1}>`), `k${length}: end`];
    return fold([(order === "from its end" ? links.reverse() : links).join(", ")]).plain.k0;
  };
  expect(chain(LIMITS.chain)).toBe("end");
  expect(() => chain(LIMITS.chain + 1)).toThrow("a chain of references is longer");
});
