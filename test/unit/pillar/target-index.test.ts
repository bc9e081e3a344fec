import fc from "fast-check";
import { expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { EMPTY_LOOKUP, lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain } from "../../../src/base/values/plain.js";
import { Opaque } from "../../../src/base/values/value.js";
import { Targets } from "../../../src/template/sls/targets.js";
import { seeded } from "../../support/seeded.js";

const entryOf = (expression, matcher = "compound") => ({
  matcher,
  expression,
  target: { written: expression, positions: () => [] },
});
const joined = (pieces, maxLength, separator = "") =>
  fc.array(pieces, { minLength: 1, maxLength }).map((parts) => parts.join(separator));

const text = joined(fc.constantFrom(..."aabB1.-:"), 3);
const glob = joined(fc.constantFrom(..."aabB1.-:**?", "[ab]", "[!a]", "[a:]"), 4);
const regex = joined(fc.constantFrom(..."aabB1.|?*^$:", "\\.", "(a|b)", "(?:b)", "(?i)", "{0}", "[ab]", "\\d"), 4);
const word = fc.oneof(
  glob,
  regex.map((pattern) => `E@${pattern}`),
  joined(text, 2, ",").map((ids) => `L@${ids}`),
  glob.map((pattern) => `G@g:${pattern}`),
  regex.map((pattern) => `P@g:${pattern}`),
  fc.constantFrom(
    "N@group",
    "N@none",
    "G@*:a",
    "G@g:true",
    "S@10.0.0.0/8",
    "S@10.1.0.0/17",
    "S@10.1.2.3",
    "S@0.0.0.0/0",
  ),
);
const compound = fc.oneof(
  word,
  fc.tuple(word, fc.constantFrom("and", "or", "and not", "or not"), word).map((words) => words.join(" ")),
);
const grain = fc.oneof(text, fc.boolean(), fc.array(text), fc.dictionary(text, fc.oneof(text, fc.array(text))));
const ipv4 = fc.subarray(["10.1.2.3", "10.1.200.3", "110.1.2.3"]);

function minionOf(id, grains) {
  const opts = lookupOf(fromPlain({ nodegroups: { group: "a* or G@g:b" } }));
  return { id, grains: lookupOf(grains), pillar: EMPTY_LOOKUP, opts };
}

test("the index leaves out no target that matches, or that has a fault", () => {
  const minions = fc.array(fc.tuple(text, fc.record({ g: grain, ipv4 })), { minLength: 10 });
  let leftOut = 0;
  const property = fc.property(fc.array(compound, { minLength: 60, maxLength: 80 }), minions, (expressions, fleet) => {
    const targets = new Targets(new Caches());
    const entries = expressions.map((expression) => entryOf(expression));
    for (const [id, grains] of fleet) {
      const minion = minionOf(id, fromPlain(grains));
      const counts = (entry) => {
        const { outcome, diagnostic } = targets.judge(entry, minion);
        // One word may fail where another has already ruled the minion out.
        if (outcome === "fails") return !entry.expression.includes(" and ");
        return outcome === "matches" || diagnostic !== undefined;
      };
      const picked = targets.candidates(entries, minion);
      expect(entries.filter((entry) => counts(entry) && !picked.includes(entry))).toEqual([]);
      expect(picked).toEqual(entries.filter((entry) => picked.includes(entry)));
      leftOut += entries.length - picked.length;
    }
  });
  fc.assert(property, seeded(100));
  expect(leftOut).toBeGreaterThan(1000);
});

test.each([
  (n) => `web${n}.example.com`,
  (n) => `web${n}*.example.com`,
  (n) => `*${n}.* and G@os:Debian`,
  (n) => `L@web${n}.example.com,db${n}.example.com`,
  (n) => `E@^web${n}\\.(example|test)`,
  (n) => `G@rack:name:R${n}`,
  (n) => `S@10.0.${n - 100}.0/24`,
])("of 200 targets, a minion meets only its own (%#)", (expressionOf) => {
  const targets = new Targets(new Caches());
  const entries = Array.from({ length: 200 }, (_, index) => entryOf(expressionOf(100 + index)));
  const grains = fromPlain({ os: "Debian", rack: { name: "r107" }, ipv4: ["10.0.7.1"] });
  const minion = minionOf("web107.example.com", grains);
  expect(targets.candidates(entries, minion)).toEqual([entries[7]]);
});

test("a grain that is not known meets every target that tests it", () => {
  const targets = new Targets(new Caches());
  const entries = Array.from({ length: 60 }, (_, index) => entryOf(`G@g:${index}`));
  const minion = minionOf("n", new Map([["g", new Opaque("unknown")]]));
  expect(targets.candidates(entries, minion)).toEqual(entries);
});
