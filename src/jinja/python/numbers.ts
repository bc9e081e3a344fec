import { Float, integer } from "../../base/values/value.js";
import { strip } from "./characters.js";
import { exceeded, fail, replaceEach, spend } from "./fuel.js";
import { type PyValue, unmarked } from "./objects.js";
import { Undefined, wrongType } from "./undefined.js";
import { holds, unicode } from "./unicode.js";

export type Integer = number | bigint;
export type Numeric = Integer | Float;

/** The 4,300 digits past which Python refuses to print an integer. */
const MOST_BITS = 14_284;

const PREFIXES: ReadonlyMap<string, number> = new Map([
  ["0b", 2],
  ["0o", 8],
  ["0x", 16],
]);

/** A number, with a boolean as the integer that it is in Python. */
export function numeric(value: PyValue): Numeric | undefined {
  if (typeof value === "number" || typeof value === "bigint" || value instanceof Float) return value;
  return typeof value === "boolean" ? Number(value) : undefined;
}

/** A primitive that JavaScript compares exactly with any other. */
export function magnitude(value: Numeric): Integer {
  return value instanceof Float ? value.value : value;
}

export function bitLength(value: bigint): number {
  const hex = (value < 0n ? -value : value).toString(16);
  return hex.length * 4 - (Math.clz32(Number.parseInt(hex.charAt(0), 16)) - 28);
}

/** Pays for writing out a large integer. */
export function spendOnDigits(value: PyValue): void {
  if (typeof value === "bigint") spend(bitLength(value) >> 2);
}

export function checkBits(bits: number): void {
  if (bits > MOST_BITS) exceeded("the template makes an integer of more than 4300 digits");
}

export function checkedInteger(value: bigint): Integer {
  const bits = bitLength(value);
  checkBits(bits);
  spend(4 + (bits >> 4));
  return integer(value);
}

/** For a count, a width or an index. One past 2^53 is rounded, which only matters past every limit. */
export function asInteger(value: PyValue): number {
  const number = numeric(value);
  return number === undefined || number instanceof Float ? wrongType("an integer", value) : Number(number);
}

export function asFloat(value: PyValue): number {
  const number = numeric(value) ?? wrongType("a number", value);
  if (number instanceof Float) return number.value;
  return Number.isFinite(Number(number)) ? Number(number) : fail("an integer is too large to be a float");
}

export function truncated(value: number): Integer {
  if (!Number.isFinite(value)) fail("an infinite or undefined float cannot be an integer");
  return Math.abs(value) < 2 ** 53 ? Math.trunc(value) + 0 : BigInt(value);
}

/** Python reads the digits of every script. Each script's ten stand in a row, and so do neighbouring scripts'. */
function asciiDigits(text: string): string {
  return replaceEach(strip(text, null), unicode("(?![0-9])\\p{Nd}"), ([digit]) => {
    const code = digit.codePointAt(0) ?? 0;
    let zero = code;
    while (holds(String.fromCodePoint(zero - 1), "\\p{Nd}")) zero--;
    return String((code - zero) % 10);
  });
}

/** Python's `int(text, base)`. */
export function parseInteger(text: string, base: number = 10): Integer | undefined {
  if (text.length > MOST_BITS) return undefined;
  const [, sign, written = ""] = /^([-+]?)(\w+)$/.exec(asciiDigits(text).toLowerCase()) ?? [];
  const prefixed = PREFIXES.get(written.slice(0, 2));
  const radix = base === 0 ? (prefixed ?? 10) : base;
  const digits = radix === prefixed ? written.slice(2).replace(/^_/, "") : written;
  if (radix < 2 || radix > 36 || !/^[\da-z]+(?:_[\da-z]+)*$/.test(digits)) return undefined;
  if (base === 0 && /^0[\d_]*[1-9]/.test(written)) return undefined;
  spend(digits.length * (1 + (digits.length >> 9)));
  let value = 0n;
  for (const character of digits.replaceAll("_", "")) {
    const digit = Number.parseInt(character, radix);
    if (Number.isNaN(digit)) return undefined;
    value = value * BigInt(radix) + BigInt(digit);
  }
  return checkedInteger(sign === "-" ? -value : value);
}

/** Python's `float(value)`, or nothing where that raises a `TypeError` or a `ValueError`. */
export function parseFloatOf(value: PyValue): number | undefined {
  if (value instanceof Undefined) value.fail();
  const text = unmarked(value);
  if (typeof text !== "string") return numeric(value) === undefined ? undefined : asFloat(value);
  const written = replaceEach(asciiDigits(text).toLowerCase(), /(?<=\d)_(?=\d)/g, () => "");
  if (/^[-+]?nan$/.test(written)) return Number.NaN;
  if (/^[-+]?inf(?:inity)?$/.test(written)) return written.startsWith("-") ? -Infinity : Infinity;
  return /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/.test(written) ? Number(written) : undefined;
}

/** The size of a finite float as an exact fraction. */
export function fraction(value: number): [bigint, bigint] {
  let scaled = Math.abs(value);
  let shift = 0;
  for (; !Number.isInteger(scaled); shift += 32) scaled *= 2 ** 32;
  return [BigInt(scaled), 1n << BigInt(shift)];
}

/** Divides numbers that are not negative, and rounds a half to the even side. */
function divideRounded(numerator: bigint, denominator: bigint): bigint {
  const quotient = numerator / denominator;
  const twice = (numerator % denominator) * 2n;
  return twice > denominator || (twice === denominator && quotient % 2n === 1n) ? quotient + 1n : quotient;
}

/** The float nearest to a fraction of numbers that are not negative. */
export function nearestFloat(numerator: bigint, denominator: bigint): number {
  const sizes = [bitLength(numerator), bitLength(denominator)] as const;
  spend(20 + ((sizes[0] + sizes[1]) >> 4));
  const scaled = (shift: number): [bigint, bigint] =>
    shift < 0 ? [numerator, denominator << BigInt(-shift)] : [numerator << BigInt(shift), denominator];
  const [top, bottom] = scaled(sizes[1] - sizes[0]);
  const shift = Math.min(1074, sizes[1] - sizes[0] + (top < bottom ? 53 : 52));
  const half = shift >> 1;
  return Number(divideRounded(...scaled(shift))) * 2 ** -half * 2 ** (half - shift);
}

/** The size of a finite float times ten to the `places`, rounded exactly as Python rounds. */
export function scaledDecimal(value: number, places: number): bigint {
  spend(20 + Math.abs(places));
  const [numerator, denominator] = fraction(value);
  const scale = 10n ** BigInt(Math.abs(places));
  return places < 0 ? divideRounded(numerator, denominator * scale) : divideRounded(numerator * scale, denominator);
}

/** Python's `round(value, places)`. */
export function round(value: Numeric, places: number): Numeric {
  if (value instanceof Float) {
    if (!Number.isFinite(value.value) || value.value === 0 || places > 400) return value;
    const kept = Math.max(places, -400);
    return new Float(Math.sign(value.value) * Number(`${scaledDecimal(value.value, kept)}e${-kept}`));
  }
  if (places >= 0) return value;
  checkBits(-places * 3);
  spend(-places);
  const unit = 10n ** BigInt(-places);
  const sign = value < 0 ? -1n : 1n;
  return checkedInteger(divideRounded(BigInt(value) * sign, unit) * unit * sign);
}
