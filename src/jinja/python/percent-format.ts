import { Float } from "../../base/values/value.js";
import { textLength } from "./characters.js";
import { formatFloat, formatInteger, formatText, type Spec } from "./format-spec.js";
import { fail, replaceEach, spend, unsupported } from "./fuel.js";
import { asInteger, numeric, truncated } from "./numbers.js";
import { type PyValue, Range, Tuple, unmarked } from "./objects.js";
import { asDict } from "./sequences.js";
import { ascii, escapeHtml, repr, str } from "./text.js";
import { Undefined, wrongType } from "./undefined.js";

const FIELD = /%(?:\(([^)]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?([\s\S]?)/g;

/** Python's `format % values`. Markup escapes each value. */
export function percentFormat(format: string, values: PyValue, escaping: boolean): string {
  const queue = values instanceof Tuple ? values.entries : [values];
  let used = 0;
  const next = (): PyValue =>
    used < queue.length ? (queue[used++] ?? null) : fail("a format has more fields than values");
  const text = replaceEach(format, FIELD, ([field, key, flags = "", written, places, type = ""]) => {
    if (field === "%%") return "%";
    spend(8);
    const width = written === "*" ? asInteger(next()) : Number(written);
    const precision = precisionOf(places, next);
    const value = key === undefined ? next() : asDict(values).get(key);
    if (value === undefined) fail("a format names a key that is not given", `the key is "${key}"`);
    if (key !== undefined) used = queue.length;
    return formatField(value, specOf(flags, width, precision, type), escaping);
  });
  // Python lets anything that can be indexed, other than a tuple or text, go unused.
  const optional = Array.isArray(values) || [Map, Range, Undefined].some((type) => values instanceof type);
  if (used < queue.length && !optional) fail("a format has fewer fields than values");
  return text;
}

function precisionOf(written: string | undefined, next: () => PyValue): number | undefined {
  if (written === undefined) return undefined;
  return written === "*" ? Math.max(0, asInteger(next())) : Number(written);
}

function specOf(flags: string, width: number, precision: number | undefined, type: string): Spec {
  const isLeft = flags.includes("-") || width < 0;
  const hasZeros = flags.includes("0") && !isLeft && !"srac".includes(type);
  const rightAlign = hasZeros ? "=" : ">";
  return {
    fill: hasZeros ? "0" : " ",
    align: isLeft ? "<" : rightAlign,
    sign: ["+", " "].find((sign) => flags.includes(sign)) ?? "",
    alternate: flags.includes("#"),
    width: Math.abs(width),
    grouping: "",
    precision,
    type,
  };
}

function formatField(value: PyValue, spec: Spec, escaping: boolean): string {
  const { type } = spec;
  if (type === "s") return formatText(escaping ? escapeHtml(value) : str(value), spec);
  if (!/[racdiuoxXeEfFgG]/.test(type)) {
    fail("a format has an unknown or unfinished field", 'write a percent sign as "%%"');
  }
  if (escaping && !/[df]/.test(type)) unsupported("this format in Markup", `the format is "%${type}"`);
  if (type === "r" || type === "a") return formatText(type === "r" ? repr(value) : ascii(value), spec);
  const text = unmarked(value);
  if (type === "c" && typeof text === "string" && textLength(text) === 1) {
    return formatText(text, { ...spec, precision: undefined });
  }
  const number = numeric(value) ?? wrongType("a number for this format", value);
  if (/[efg]/i.test(type)) return formatFloat(number, spec);
  if (!(number instanceof Float)) return formatInteger(number, spec);
  if (!/[diu]/.test(type)) wrongType("an integer for this format", value);
  return formatInteger(truncated(number.value), spec);
}
