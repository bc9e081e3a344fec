import { expect, test } from "vitest";
import { LIMITS } from "../../../../src/base/values/limits.js";
import { fold } from "./support.js";

// The real limits take seconds to reach, and test/real/commands/limits.test.ts reaches them. These find their edges.
function under(limits, work) {
  const real = { ...LIMITS };
  Object.assign(LIMITS, limits);
  try {
    return work().faults;
  } catch ({ diagnostics: [{ code, message, positions }] }) {
    return [
      code,
      message.replace(/\d+/, "N"),
      ...positions.map(({ excerpt, column, endColumn }) => excerpt.slice(column - 1, endColumn - 1)),
    ];
  } finally {
    Object.assign(LIMITS, real);
  }
}

const links = (count, link) => Array.from({ length: count }, (_, index) => `k${index}: ${link(`$<k${index + 1}>`)}`);
const TOO_LONG = ["limit-exceeded", "a chain of references is longer than N"];

test.each([
  ["alone", (next) => next, "1"],
  ["in text", (next) => `${next}.$<end>`, "1"],
  ["to a map", (next) => next, "{}"],
])("a chain of references %s may be just as long as the limit, in either order", (_, link, end) => {
  const chain = (count, order) => () => fold([`end: 1, ${order(links(count, link)).join(", ")}, k${count}: ${end}`]);
  for (const order of [(list) => list, (list) => list.reverse()]) {
    expect(under({ chain: 20 }, chain(20, order))).toEqual([]);
    expect(under({ chain: 20 }, chain(21, order))).toEqual([...TOO_LONG, expect.stringMatching(/^\$<k\d+>$/)]);
  }
});

test("so may a cycle, which is found even when it is deeper than the stack", () => {
  const cycle = (count) => () => fold([`${links(count - 1, String).join(", ")}, k${count - 1}: $<k0>`]);
  expect(fold(["a: $<b>, b: $<a>"]).faults).toEqual(["reference-cycle in 1, 1"]);
  expect(under({ chain: 300 }, cycle(300))).toEqual([expect.stringMatching(/^reference-cycle/)]);
  expect(under({ chain: 300 }, cycle(301)).slice(0, 2)).toEqual(TOO_LONG);
});

test("references may nest a value just as deep as the limit", () => {
  const nested = (depth, order) => () =>
    fold([`${order(links(depth, (next) => `[${next}]`)).join(", ")}, k${depth}: 1`]);
  for (const order of [(list) => list, (list) => list.reverse()]) {
    expect(under({ nesting: 10 }, nested(9, order))).toEqual([]);
    expect(under({ nesting: 10 }, nested(10, order)).slice(0, 2)).toEqual([
      "limit-exceeded",
      "maps and lists are nested more than N deep",
    ]);
  }
});

test("a result that is too large is blamed on the reference that made it so", () => {
  const doubled = () => fold(["a: [1, 2, 3], b: [0, $<a>, $<a>, $<a>, $<a>]"]);
  expect(under({ resultValues: 23 }, doubled)).toEqual([]);
  expect(under({ resultValues: 17 }, doubled)).toEqual([
    "limit-exceeded",
    "the result holds more than N values",
    "$<a>",
  ]);
  const text = "x".repeat(300);
  const tooLarge = ["limit-exceeded", "the result is larger than N MiB"];
  expect(under({ resultBytes: 500 }, () => fold([`a: ${text}, b: [$<a>, $<a>]`]))).toEqual([...tooLarge, "$<a>"]);
  expect(under({ resultBytes: 700 }, () => fold([`a: ${text}, b: $<a>., c: $<a>.$<a>`]))).toEqual([
    ...tooLarge,
    "$<a>.$<a>",
  ]);
});

test("just so many entries may merge through references", () => {
  const merged = () => fold(["m: {x: 1, y: 2}, a: $<m>", "a: $<m>"]);
  expect(under({ mergedThroughReferences: 4 }, merged)).toEqual([]);
  expect(under({ mergedThroughReferences: 3 }, merged).slice(0, 2)).toEqual([
    "limit-exceeded",
    "more than N entries are merged through references",
  ]);
});
