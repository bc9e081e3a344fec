import fc from "fast-check";
import { keyIn } from "../../src/base/values/keys.js";
import { Float, integer } from "../../src/base/values/value.js";

const PIECES = [
  ..."-?:,[]{}#&*!|>'\"%@`\\ \n\t\r.=~_+01789eExboyn",
  ...["yes", "No", "null", "<<", "---", "...", ": ", " #", "- ", "\n\n", "  ", ".inf", "2020-01-01", "word", "é", "😀"],
  ...["\0", "\x1b", "\x7f", "\x85", "\xa0", "\u2028", "\ufeff", "\uffff"],
];

export const awkwardText = fc.oneof(
  { weight: 20, arbitrary: fc.array(fc.constantFrom(...PIECES), { maxLength: 6 }).map((pieces) => pieces.join("")) },
  fc.constantFrom("long ".repeat(300), "é".repeat(700), `${"line ".repeat(40)}\nend`),
);

const scalar = fc.oneof(
  { weight: 6, arbitrary: awkwardText },
  fc.constantFrom(null, true, false),
  fc.bigInt({ min: -(10n ** 30n), max: 10n ** 30n }).map(integer),
  fc.integer(),
  fc.oneof(fc.double({ noNaN: true }), fc.integer()).map((number) => new Float(number)),
);

function mapOf(entries) {
  const map = new Map();
  for (const [key, value] of entries) map.set(keyIn(map, key), value);
  return map;
}

export const { value: anyValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie("value"), { maxLength: 4 }),
    fc.array(fc.tuple(scalar, tie("value")), { maxLength: 4 }).map(mapOf),
  ),
}));

/** Types, order and all, in a form that peers/typed.py gives too. */
export function typed(value) {
  if (value instanceof Map) return ["map", [...value].map((entry) => entry.map(typed))];
  if (Array.isArray(value)) return ["list", value.map(typed)];
  if (!(value instanceof Float))
    return typeof value === "number" || typeof value === "bigint" ? ["int", String(value)] : value;
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(value.value);
  return ["float", Number.isNaN(value.value) ? "nan" : bytes.toString("hex")];
}
