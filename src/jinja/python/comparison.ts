import { keyIn } from "../../base/values/keys.js";
import { compareText } from "../../base/values/python.js";
import { Float, isScalar } from "../../base/values/value.js";
import type { ComparisonOperator } from "../syntax/ast.js";
import { currentMeter, fail, scanned, spend, visit } from "./fuel.js";
import { magnitude, numeric } from "./numbers.js";
import { type Dict, DictView, PythonObject, type PyValue, Range, Tuple, typeOf, unmarked } from "./objects.js";
import { iterate } from "./sequences.js";
import { asText } from "./text.js";
import { Undefined } from "./undefined.js";

/** Python's `==`. */
export function equals(first: PyValue, second: PyValue, depth: number = 0): boolean {
  visit(depth);
  const left = unmarked(first);
  const right = unmarked(second);
  if (left instanceof Undefined) left.failIfStrict();
  if (right instanceof Undefined) right.failIfStrict();
  if (typeof left === "string") {
    return typeof right === "string" && left.length === right.length && scanned(left) === right;
  }
  const number = numeric(left);
  if (number !== undefined) return numeric(right) !== undefined && order(left, right, depth) === 0;
  if (left === right) return true;
  if (Array.isArray(left)) return Array.isArray(right) && sameEntries(left, right, depth);
  if (left instanceof Tuple) return right instanceof Tuple && sameEntries(left.entries, right.entries, depth);
  if (left instanceof Map) return right instanceof Map && sameDicts(left, right, depth);
  if (left instanceof Range && right instanceof Range) {
    const length = left.length();
    return (
      length === right.length() &&
      (length < 1 || left.start === right.start) &&
      (length < 2 || left.step === right.step)
    );
  }
  if (left instanceof DictView && right instanceof DictView && left.type !== "dict_values") {
    if (left.type !== right.type || left.length() !== right.length()) return false;
    if (left.type === "dict_items") return sameDicts(left.dict, right.dict, depth);
    return Array.from(iterate(left)).every((key) => contains(right, key));
  }
  return left instanceof Undefined && right instanceof Undefined;
}

function sameEntries(left: readonly PyValue[], right: readonly PyValue[], depth: number): boolean {
  return left.length === right.length && left.every((entry, index) => equals(entry, right[index] ?? null, depth + 1));
}

function sameDicts(left: Dict, right: Dict, depth: number): boolean {
  if (left.size !== right.size) return false;
  for (const [key, entry] of left) {
    const other = right.get(dictKey(right, key));
    if (other === undefined || !equals(entry, other, depth + 1)) return false;
  }
  return true;
}

/** Below, at or above zero as `first` sorts before, with or after `second`; NaN if either is. */
export function order(first: PyValue, second: PyValue, depth: number = 0): number {
  visit(depth);
  const left = unmarked(first);
  const right = unmarked(second);
  if (typeof left === "string" && typeof right === "string") {
    spend(Math.min(left.length, right.length) >> 3);
    return compareText(left, right);
  }
  const leftNumber = numeric(left);
  const rightNumber = numeric(right);
  if (leftNumber !== undefined && rightNumber !== undefined) {
    const a = magnitude(leftNumber);
    const b = magnitude(rightNumber);
    if (a < b) return -1;
    if (a > b) return 1;
    // `===` would tell a bigint from an equal number.
    return a <= b ? 0 : Number.NaN;
  }
  if (Array.isArray(left) && Array.isArray(right)) return orderEntries(left, right, depth);
  if (left instanceof Tuple && right instanceof Tuple) return orderEntries(left.entries, right.entries, depth);
  for (const side of [left, right]) if (side instanceof Undefined) side.fail();
  const mixed = [left, right].some((side) => typeof side === "string") && (leftNumber ?? rightNumber) !== undefined;
  fail(
    `${typeOf(left)} and ${typeOf(right)} cannot be ordered`,
    mixed ? 'turn text into a number with "| int"' : undefined,
  );
}

function orderEntries(left: readonly PyValue[], right: readonly PyValue[], depth: number): number {
  for (let index = 0; index < left.length && index < right.length; index++) {
    const [a = null, b = null] = [left[index], right[index]];
    if (!equals(a, b, depth + 1)) return order(a, b, depth + 1);
  }
  return left.length - right.length;
}

export function compare(operator: ComparisonOperator, left: PyValue, right: PyValue): boolean {
  switch (operator) {
    case "==":
      return equals(left, right);
    case "!=":
      return !equals(left, right);
    case "<":
      return order(left, right) < 0;
    case "<=":
      return order(left, right) <= 0;
    case ">":
      return order(left, right) > 0;
    case ">=":
      return order(left, right) >= 0;
    case "in":
      return contains(right, left);
    case "not in":
      return !contains(right, left);
  }
}

export function contains(container: PyValue, wanted: PyValue): boolean {
  const within = container instanceof DictView && container.type === "dict_keys" ? container.dict : unmarked(container);
  if (typeof within === "string") return scanned(within).includes(asText(wanted));
  if (within instanceof Map) {
    const member = within.get(dictKey(within, wanted));
    currentMeter().lookedUp(within, wanted, member);
    return member !== undefined;
  }
  if (within instanceof Range && typeof wanted === "number") {
    const index = (wanted - within.start) / within.step;
    return Number.isInteger(index) && index >= 0 && index < within.length();
  }
  if (within instanceof PythonObject && within.has) return within.has(wanted);
  for (const entry of iterate(within)) if (equals(entry, wanted)) return true;
  return false;
}

export function isHashable(value: PyValue, depth: number = 0): boolean {
  visit(depth);
  if (value instanceof Tuple) return value.entries.every((entry) => isHashable(entry, depth + 1));
  return !(Array.isArray(value) || value instanceof Map || value instanceof DictView);
}

/** The key to use with `dict`: the one that it already holds, if any is equal. */
export function dictKey(dict: Dict, written: PyValue): PyValue {
  const key = unmarked(written);
  if (typeof key === "string") {
    // V8 hashes a longer string by its length alone, and so compares it with every other.
    spend((key.length >> 4) * (key.length > 16_383 ? 16 : 1));
    return key;
  }
  spend(key instanceof Float || typeof key === "bigint" ? 50 : 2);
  if (isScalar(key)) return keyIn(dict, key);
  if (key instanceof Undefined) key.failIfStrict();
  if (!isHashable(key)) fail(`a ${typeOf(key)} cannot be a key`);
  for (const known of dict.keys()) if (equals(known, key)) return known;
  return key;
}

/** A stable sort, as Python's. */
export function sortedBy(
  items: readonly PyValue[],
  key: (item: PyValue) => PyValue,
  reverse: boolean = false,
): PyValue[] {
  spend(8 * items.length);
  const keyed = items.map((item) => ({ item, key: key(item) }));
  keyed.sort((left, right) => (reverse ? order(right.key, left.key) : order(left.key, right.key)));
  return keyed.map(({ item }) => item);
}
