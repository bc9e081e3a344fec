import { Float } from "../../base/values/value.js";
import { arithmetic, negate } from "../python/arithmetic.js";
import type { Definitions } from "../python/builtins.js";
import { fixedPoint } from "../python/format-spec.js";
import { fail } from "../python/fuel.js";
import { asInteger, type Numeric, numeric, parseFloatOf, parseInteger, round, truncated } from "../python/numbers.js";
import { type PyValue, truthy, unmarked } from "../python/objects.js";
import { wrongType } from "../python/undefined.js";

function asNumber(value: PyValue): Numeric {
  return numeric(value) ?? wrongType("a number", value);
}

function toInteger(value: PyValue, fallback: PyValue = 0, base: PyValue = 10): PyValue {
  const text = unmarked(value);
  const exact = typeof text === "string" && typeof base === "number" ? parseInteger(text, base) : numeric(value);
  if (exact !== undefined && !(exact instanceof Float)) return exact;
  const float = parseFloatOf(value);
  if (float === undefined || Number.isNaN(float)) return fallback;
  // As in Jinja2, the text "inf" gives the default, but an infinite float is a fault.
  return Number.isFinite(float) || exact instanceof Float ? truncated(float) : fallback;
}

function roundFilter(value: PyValue, precision: PyValue = 0, method: PyValue = "common"): PyValue {
  if (method === "common") {
    const rounded = round(asNumber(value), asInteger(precision ?? 0));
    return precision === null && rounded instanceof Float ? truncated(rounded.value) : rounded;
  }
  if (method !== "ceil" && method !== "floor") fail('the method of "round" must be common, ceil or floor');
  const scale = arithmetic("**", 10, precision);
  const scaled = asNumber(arithmetic("*", value, scale));
  return arithmetic("/", scaled instanceof Float ? truncated(Math[method](scaled.value)) : scaled, scale);
}

function fileSize(value: PyValue, binary: PyValue = false): string {
  const bytes = parseFloatOf(value) ?? wrongType("a number", value);
  const base = truthy(binary) ? 1024 : 1000;
  if (bytes < base) return bytes === 1 ? "1 Byte" : `${truncated(bytes)} Bytes`;
  let power = 1;
  while (power < 8 && !(bytes < BigInt(base) ** BigInt(power + 1))) power++;
  const prefix = base === 1000 ? "kMGTPEZY"[power - 1] : `${"KMGTPEZY"[power - 1]}i`;
  return `${fixedPoint((base * bytes) / Number(BigInt(base) ** BigInt(power + 1)), 1)} ${prefix}B`;
}

export const NUMBER_FILTERS: Definitions<PyValue> = {
  "abs()": (value) => {
    const number = asNumber(value);
    if (number instanceof Float) return new Float(Math.abs(number.value));
    return number < 0 ? negate(number) : number;
  },
  "filesizeformat(binary?)": fileSize,
  "float(default?)": (value, fallback = new Float(0)) => {
    const float = parseFloatOf(value);
    return float === undefined ? fallback : new Float(float);
  },
  "int(default?, base?)": toInteger,
  "round(precision?, method?)": roundFilter,
};
