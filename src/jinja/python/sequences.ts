import { codePoints, sliceText, textLength } from "./characters.js";
import { checkListLength, currentMeter, fail, spend, unsupported } from "./fuel.js";
import { asInteger } from "./numbers.js";
import { type Dict, DictView, PythonObject, type PyValue, Range, Tuple, unmarked } from "./objects.js";
import { markedLike } from "./text.js";
import { wrongType } from "./undefined.js";

export function itemsOf(value: PyValue): Iterable<PyValue> | undefined {
  const plain = unmarked(value);
  if (typeof plain === "string" || Array.isArray(plain)) return plain;
  if (plain instanceof Map) return new DictView("dict_keys", plain).items();
  return plain instanceof PythonObject ? plain.items?.() : undefined;
}

function* paidFor(owner: PyValue, items: Iterable<PyValue>): Generator<PyValue> {
  for (const item of items) {
    spend(2);
    currentMeter().tookPart(owner, item);
    yield item;
  }
}

/** Python's `iter`, paid for by the item. */
export function iterate(value: PyValue): Generator<PyValue> {
  return paidFor(value, itemsOf(value) ?? wrongType("something to loop over", value));
}

/** Python's `list`: always a new one. */
export function toList(value: PyValue): PyValue[] {
  checkListLength(lengthOf(value) ?? 0);
  const list: PyValue[] = [];
  for (const item of iterate(value)) checkListLength(list.push(item));
  return list;
}

export function lengthOf(value: PyValue): number | undefined {
  const plain = unmarked(value);
  if (typeof plain === "string") return textLength(plain);
  if (Array.isArray(plain)) return plain.length;
  if (plain instanceof Map) return plain.size;
  return plain instanceof PythonObject ? plain.length?.() : undefined;
}

export function asDict(value: PyValue): Dict {
  return value instanceof Map ? value : wrongType("a dict", value);
}

/** Exactly `count` items, as an assignment to several names takes them. */
export function unpack(value: PyValue, count: number): PyValue[] {
  const items: PyValue[] = [];
  for (const item of iterate(value)) if (items.push(item) > count) break;
  if (items.length === count) return items;
  fail(
    `expected ${count} values to unpack, found ${items.length > count ? "more" : items.length}`,
    typeof value === "string" ? "to loop over a dict's keys and values, add .items()" : undefined,
  );
}

/** The entry at an index, which counts from the end if it is negative. */
export function entryAt(sequence: PyValue, index: number): PyValue | undefined {
  const plain = unmarked(sequence);
  if (typeof plain === "string") {
    const character = codePoints(plain).at(index);
    return character === undefined ? undefined : markedLike(sequence, character);
  }
  if (Array.isArray(plain)) return plain.at(index);
  if (plain instanceof Tuple) return plain.entries.at(index);
  if (!(plain instanceof Range)) return undefined;
  const position = index < 0 ? index + plain.length() : index;
  return position >= 0 && position < plain.length() ? plain.start + position * plain.step : undefined;
}

/** The indexes that a slice picks from a sequence of that length. */
function sliceRange(length: number, [start = null, stop = null, stride = null]: readonly PyValue[]): Range {
  const step = stride === null ? 1 : asInteger(stride);
  if (step === 0) fail("a slice's step cannot be zero");
  const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
  const clamp = (bound: PyValue, fallback: number): number => {
    if (bound === null) return fallback;
    const index = asInteger(bound);
    return Math.min(high, Math.max(low, index < 0 ? index + length : index));
  };
  const bounded = Math.sign(step) * Math.min(Math.abs(step), Number.MAX_SAFE_INTEGER);
  return new Range(clamp(start, step > 0 ? low : high), clamp(stop, step > 0 ? high : low), bounded);
}

function pick<Entry>(entries: ArrayLike<Entry>, bounds: readonly PyValue[]): Entry[] {
  const range = sliceRange(entries.length, bounds);
  spend(2 * range.length());
  return Array.from({ length: range.length() }, (_, index) => entries[range.start + index * range.step] as Entry);
}

export function slice(sequence: PyValue, bounds: readonly PyValue[]): PyValue {
  const plain = unmarked(sequence);
  if (typeof plain === "string") {
    const { start, stop, step } = sliceRange(textLength(plain), bounds);
    return markedLike(sequence, step === 1 ? sliceText(plain, start, stop) : pick(codePoints(plain), bounds).join(""));
  }
  if (Array.isArray(plain)) return pick(plain, bounds);
  if (plain instanceof Tuple) return new Tuple(pick(plain.entries, bounds));
  if (!(plain instanceof Range)) wrongType("text or a list to slice", sequence);
  const { start, stop, step } = sliceRange(plain.length(), bounds);
  return makeRange(plain.start + start * plain.step, plain.start + stop * plain.step, step * plain.step);
}

export function makeRange(start: number, stop: number, step: number): Range {
  if (step === 0) fail("a range's step cannot be zero");
  if (![start, stop, step, stop - start].every(Number.isSafeInteger)) {
    checkListLength((stop - start) / step);
    unsupported("a range beyond 2**53");
  }
  return new Range(start, stop, step);
}
