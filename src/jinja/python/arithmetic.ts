import { Float } from "../../base/values/value.js";
import type { ArithmeticOperator } from "../syntax/ast.js";
import { checkListLength, checkTextLength, fail, repeatText, spend, unsupported } from "./fuel.js";
import {
  asFloat,
  asInteger,
  bitLength,
  checkBits,
  checkedInteger,
  fraction,
  type Integer,
  type Numeric,
  nearestFloat,
  numeric,
} from "./numbers.js";
import { Markup, type PyValue, Tuple, typeOf, unmarked } from "./objects.js";
import { percentFormat } from "./percent-format.js";
import { escapeHtml, markedLike } from "./text.js";
import { Undefined, wrongType } from "./undefined.js";

export function arithmetic(operator: ArithmeticOperator, left: PyValue, right: PyValue): PyValue {
  spend(2);
  const first = numeric(left);
  const second = numeric(right);
  if (first !== undefined && second !== undefined) {
    if (operator.startsWith("/") || operator === "%") {
      if (second === 0 || (second instanceof Float && second.value === 0)) fail("division by zero");
    }
    if (first instanceof Float || second instanceof Float) return new Float(onFloats(operator, first, second));
    return onIntegers(operator, first, second);
  }
  const text = unmarked(left);
  if (operator === "%" && typeof text === "string") {
    return markedLike(left, percentFormat(text, right, left instanceof Markup));
  }
  let result: PyValue | undefined;
  if (operator === "+") result = concatenate(left, right);
  else if (operator === "*") result = first === undefined ? repeat(left, right) : repeat(right, left);
  if (result !== undefined) return result;
  for (const side of [left, right]) if (side instanceof Undefined) side.fail();
  const joinsText = operator === "+" && [left, right].some((side) => typeof side === "string");
  fail(
    `"${operator}" cannot be used on ${typeOf(left)} and ${typeOf(right)}`,
    joinsText ? 'use "~" to join anything as text' : undefined,
  );
}

export function negate(value: PyValue): Numeric {
  const number = numeric(value) ?? wrongType("a number", value);
  if (number instanceof Float) return new Float(-number.value);
  return typeof number === "number" ? 0 - number : checkedInteger(-number);
}

function onIntegers(operator: ArithmeticOperator, left: Integer, right: Integer): Numeric {
  if (typeof left === "number" && typeof right === "number" && operator !== "**") {
    const result = onFloats(operator, left, right);
    if (operator === "/") return new Float(result);
    // Near 2^53, the steps of a floored division in floats are not exact.
    if (Math.abs(result) < 2 ** 52 && Math.abs(left) < 2 ** 52) return result + 0;
  }
  const [a, b] = [BigInt(left), BigInt(right)];
  spend((bitLength(a) + bitLength(b)) >> 4);
  switch (operator) {
    case "+":
      return checkedInteger(a + b);
    case "-":
      return checkedInteger(a - b);
    case "*":
      return checkedInteger(a * b);
    case "/": {
      const size = nearestFloat(a < 0n ? -a : a, b < 0n ? -b : b);
      if (!Number.isFinite(size)) fail("the result of a division is too large to be a float");
      return new Float(a < 0n !== b < 0n ? -size : size);
    }
    case "//":
      return checkedInteger((a - (((a % b) + b) % b)) / b);
    case "%":
      return checkedInteger(((a % b) + b) % b);
    case "**":
      if (b < 0n) return new Float(onFloats(operator, left, right));
      if (a >= -1n && a <= 1n) return Number(a ** (b > 2n ? 2n + (b % 2n) : b));
      checkBits((bitLength(a) - 1) * Number(b));
      return checkedInteger(a ** b);
  }
}

function onFloats(operator: ArithmeticOperator, left: Numeric, right: Numeric): number {
  const a = asFloat(left);
  const b = asFloat(right);
  switch (operator) {
    case "+":
      return a + b;
    case "-":
      return a - b;
    case "*":
      return a * b;
    case "/":
      return a / b;
    case "**":
      return power(a, b);
    case "%": {
      const rest = a % b;
      if (rest === 0) return b < 0 ? -0 : 0;
      return rest < 0 !== b < 0 ? rest + b : rest;
    }
    case "//": {
      const rest = a % b;
      const quotient = (a - rest) / b - (rest !== 0 && rest < 0 !== b < 0 ? 1 : 0);
      if (quotient === 0) return 0 * (a / b);
      return Math.floor(quotient) + (quotient - Math.floor(quotient) > 0.5 ? 1 : 0);
    }
  }
}

function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  if (!Number.isFinite(base) || !Number.isFinite(exponent)) return base ** exponent;
  if (base === 0) return exponent < 0 ? fail("division by zero") : base ** exponent;
  if (base < 0 && !Number.isInteger(exponent)) unsupported("a complex number");
  let result = exponent === 0.5 ? Math.sqrt(base) : base ** exponent;
  // JavaScript's powers can be off in the last digit, even 10 ** -5.
  if (Number.isInteger(exponent) && Math.abs(exponent) <= 1100 && result !== 0 && Number.isFinite(result)) {
    const [top, bottom] = fraction(base).map((part) => part ** BigInt(Math.abs(exponent))) as [bigint, bigint];
    result = Math.sign(result) * (exponent < 0 ? nearestFloat(bottom, top) : nearestFloat(top, bottom));
  }
  return Number.isFinite(result) ? result : fail("the result of a power is too large to be a float");
}

function concatenate(left: PyValue, right: PyValue): PyValue | undefined {
  if (typeof left === "string" && typeof right === "string") {
    checkTextLength(left.length + right.length);
    return left + right;
  }
  if (Array.isArray(left) && Array.isArray(right)) return joined(left, right);
  if (left instanceof Tuple && right instanceof Tuple) return new Tuple(joined(left.entries, right.entries));
  if (typeof unmarked(left) !== "string" || typeof unmarked(right) !== "string") return undefined;
  const text = escapeHtml(left) + escapeHtml(right);
  checkTextLength(text.length);
  return new Markup(text);
}

function joined(left: readonly PyValue[], right: readonly PyValue[]): PyValue[] {
  checkListLength(left.length + right.length);
  spend((left.length + right.length) >> 2);
  return left.concat(right);
}

function repeat(sequence: PyValue, times: PyValue): PyValue | undefined {
  if (numeric(times) === undefined || times instanceof Float) return undefined;
  if (asInteger(times) < -(2 ** 63)) fail("a count is out of range");
  const text = unmarked(sequence);
  if (typeof text === "string") return markedLike(sequence, repeatText(text, asInteger(times)));
  const entries = sequence instanceof Tuple ? sequence.entries : sequence;
  if (!Array.isArray(entries)) return undefined;
  const length = entries.length === 0 ? 0 : entries.length * Math.max(0, asInteger(times));
  checkListLength(length);
  spend(length);
  const repeated = Array.from({ length }, (_, index): PyValue => entries[index % entries.length]);
  return sequence instanceof Tuple ? new Tuple(repeated) : repeated;
}
