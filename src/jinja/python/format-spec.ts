import { floatRepr } from "../../base/values/python.js";
import { Float } from "../../base/values/value.js";
import { sliceText, textLength } from "./characters.js";
import { checkTextLength, exceeded, fail, repeatText, spend } from "./fuel.js";
import { asFloat, type Integer, type Numeric, scaledDecimal, spendOnDigits } from "./numbers.js";

/** How to write one value: what `%` and `str.format` both come down to. Absent parts are empty. */
export interface Spec {
  readonly fill: string;
  readonly align: string;
  readonly sign: string;
  readonly alternate: boolean;
  readonly width: number;
  readonly grouping: string;
  readonly precision: number | undefined;
  readonly type: string;
}

const MOST_PLACES = 4300;
const RADIXES: Readonly<Record<string, number>> = { b: 2, o: 8, x: 16, X: 16 };

function pad(prefix: string, body: string, { fill, width }: Spec, align: string): string {
  const room = width === 0 ? 0 : width - prefix.length - textLength(body);
  checkTextLength(room);
  if (align === "=") return prefix + repeatText(fill, room) + body;
  let before = 0;
  if (align === ">") before = room;
  if (align === "^") before = Math.floor(room / 2);
  return repeatText(fill, before) + prefix + body + repeatText(fill, room - before);
}

export function formatText(text: string, spec: Spec): string {
  return pad("", spec.precision === undefined ? text : sliceText(text, 0, spec.precision), spec, spec.align || "<");
}

function group(digits: string, separator: string, size: number, width: number): string {
  checkTextLength(width);
  spend(Math.max(width, digits.length));
  const padded = digits.padStart(width - Math.floor((width - 1) / (size + 1)), "0");
  const groups: string[] = [];
  for (let end = padded.length; end > 0; end -= size) groups.push(padded.slice(Math.max(0, end - size), end));
  return groups.reverse().join(separator);
}

function signed(negative: boolean, base: string, digits: string, rest: string, spec: Spec): string {
  const prefix = (negative ? "-" : spec.sign.replace("-", "")) + base;
  const zeros = spec.fill === "0" && spec.align === "=" ? spec.width - prefix.length - rest.length : 0;
  const grouped = spec.grouping && digits ? group(digits, spec.grouping, RADIXES[spec.type] ? 4 : 3, zeros) : digits;
  return pad(prefix, grouped + rest, spec, spec.align || ">");
}

/** Here a precision is the least number of digits, as with `%`. */
export function formatInteger(value: Integer, spec: Spec): string {
  if (spec.type === "c") {
    if (value < 0 || value > 0x10ffff) fail("a character's code is out of range");
    return pad("", String.fromCodePoint(Number(value)), spec, spec.align || ">");
  }
  spendOnDigits(value);
  const radix = RADIXES[spec.type];
  const bare = (value < 0 ? -value : value).toString(radix);
  const digits = repeatText("0", (spec.precision ?? 0) - bare.length) + (spec.type === "X" ? bare.toUpperCase() : bare);
  return signed(value < 0, spec.alternate && radix ? `0${spec.type}` : "", digits, "", spec);
}

function fixed(size: number, places: number): string {
  const digits = String(scaledDecimal(size, places)).padStart(places + 1, "0");
  return places === 0 ? digits : `${digits.slice(0, -places)}.${digits.slice(-places)}`;
}

/** The digits and the exponent of `size`, with `places` digits after the first. */
function scientific(size: number, places: number): [string, number] {
  if (size === 0) return [fixed(0, places), 0];
  let exponent = Number(size.toExponential(30).split("e")[1]);
  let digits = String(scaledDecimal(size, places - exponent));
  if (digits.length > places + 1) {
    // Rounding has carried into a new digit, as 9.99 does into 10.0.
    digits = digits.slice(0, -1);
    exponent++;
  }
  return [places === 0 ? digits : `${digits[0]}.${digits.slice(1)}`, exponent];
}

function floatBody(size: number, { type, precision, alternate }: Spec): string {
  if (!Number.isFinite(size) || (type === "" && precision === undefined)) return floatRepr(size);
  const places = precision ?? 6;
  if (places > MOST_PLACES) exceeded(`a number is written with more than ${MOST_PLACES} digits`);
  const suffix = (exponent: number): string =>
    `e${exponent < 0 ? "-" : "+"}${String(Math.abs(exponent)).padStart(2, "0")}`;
  if (/[f%]/i.test(type)) return fixed(size, places);
  const exact = /e/i.test(type);
  const after = exact ? places : Math.max(0, places - 1);
  const [mantissa, exponent] = scientific(size, after);
  const tidy = (text: string): string =>
    exact || alternate || !text.includes(".") ? text : text.replace(/(?<!0)0+$/, "").replace(/\.$/, "");
  const largestPlainExponent = type === "" ? after - 1 : after;
  if (exact || exponent < -4 || exponent > largestPlainExponent) return tidy(mantissa) + suffix(exponent);
  const plain = tidy(fixed(size, after - exponent));
  return type === "" && !plain.includes(".") ? `${plain}.0` : plain;
}

export function formatFloat(number: Numeric, spec: Spec): string {
  const value = asFloat(number) * (spec.type === "%" ? 100 : 1);
  let body = floatBody(Math.abs(value), spec);
  if (spec.alternate) body = body.replace(/^\d+(?=e|$)/, "$&.");
  if (/[EFG]/.test(spec.type)) body = body.toUpperCase();
  const [digits = ""] = /^\d*/.exec(body) ?? [];
  const rest = body.slice(digits.length) + (spec.type === "%" ? "%" : "");
  return signed(value < 0 || Object.is(value, -0), "", digits, rest, spec);
}

export function fixedPoint(value: number, precision: number): string {
  const spec = { fill: " ", align: "", sign: "", alternate: false, width: 0, grouping: "", precision, type: "f" };
  return formatFloat(new Float(value), spec);
}
