import fc from "fast-check";
import { expect, test } from "vitest";
import { Document, Pair, Scalar, YAMLMap, YAMLSeq } from "yaml";
import { Opaque } from "../../../src/base/values/value.js";
import { scalarYaml, toYaml } from "../../../src/yaml/write.js";
import { seeded } from "../../support/seeded.js";
import { anyValue } from "../../support/values.js";

const SPELLED = { tag: "!spelled", default: true, identify: Array.isArray, stringify: ({ value }) => value[0] };

/** The value as `yaml` lays it out, with our spelling of scalars. */
function laidOutByLibrary(value) {
  const node = (part, mayBeBlock) => {
    if (Array.isArray(part)) return Object.assign(new YAMLSeq(), { items: part.map((item) => node(item, true)) });
    if (part instanceof Map) {
      const items = Array.from(part, ([key, item]) => new Pair(node(key, false), node(item, true)));
      return Object.assign(new YAMLMap(), { items });
    }
    const isBlock = mayBeBlock && toYaml([part]).startsWith("- |");
    return isBlock ? Object.assign(new Scalar(part), { type: "BLOCK_LITERAL" }) : new Scalar([scalarYaml(part)]);
  };
  const document = new Document(null, { schema: "failsafe", customTags: [SPELLED] });
  document.contents = node(value, false);
  return document.toString({ lineWidth: 0, blockQuote: "literal" });
}

test("values are laid out as the yaml library lays them out", () => {
  fc.assert(
    fc.property(anyValue, (value) => void expect(toYaml(value)).toBe(laidOutByLibrary(value))),
    seeded(3000),
  );
});

test.each([
  ["web01.ams", "web01.ams"],
  ["10.0.0.1/24", "10.0.0.1/24"],
  ["two words", "two words"],
  ["yes", "'yes'"],
  ["n", "'n'"],
  ["1.10", "'1.10'"],
  ["2020-01-01", "'2020-01-01'"],
  ["it's: so", "'it''s: so'"],
  ["a\n\n b\n", "|\n  a\n\n   b"],
  ["a\nb", "|-\n  a\n  b"],
  [" a\nb", '" a\\nb"'],
  ["a\u202eb", '"a\\u202eb"'],
  [new Opaque("secret", "hunter2"), "(hidden)"],
  [new Opaque("unknown"), "(unknown)"],
])("%j is written as %j", (value, text) => {
  expect(toYaml([value])).toBe(`- ${text}\n`);
});
