import { equal } from "../../values/equality.js";
import { keyIn } from "../../values/keys.js";
import { Float, isList, isMap, revealed, type Value, type ValueList, type ValueMap } from "../../values/value.js";
import { JsonObject } from "./json.js";

function asNumber(value: Value): number | bigint | undefined {
  if (value instanceof Float) return value.value;
  if (typeof value === "boolean") return Number(value);
  return typeof value === "number" || typeof value === "bigint" ? value : undefined;
}

function isSameMap(one: ValueMap, other: ValueMap): boolean {
  if (one.size !== other.size) return false;
  // Salt's YAML gives ordered dictionaries, and two of those differ if their order does.
  const isOrdered = !(one instanceof JsonObject || other instanceof JsonObject);
  if (isOrdered && !isSameEntry([...one.keys()], [...other.keys()])) return false;
  return [...one].every(([key, value]) => {
    const twin = other.get(keyIn(other, key));
    return twin !== undefined && isSameEntry(value, twin);
  });
}

/** Whether `pillar_merge_lists` takes one list entry for a repeat of the other. To it, 1, 1.0 and true are the same. */
function isSameEntry(first: Value, second: Value): boolean {
  const [one, other] = [revealed(first), revealed(second)];
  if (isMap(one)) return isMap(other) && isSameMap(one, other);
  if (isList(one)) {
    if (!isList(other) || one.length !== other.length) return false;
    return one.every((entry, index) => isSameEntry(entry, other[index] ?? null));
  }
  if (isMap(other) || isList(other)) return false;
  const [left, right] = [asNumber(one), asNumber(other)];
  // These two comparisons are exact between a bigint and a number.
  return equal(one, other) || (left !== undefined && right !== undefined && left <= right && left >= right);
}

/** Gives the index of the first entry of `list` that an entry repeats, or -1. Most are strings, which need no search. */
export function entryFinder(list: ValueList): (entry: Value) => number {
  const firstIndexes = new Map<Value, number>();
  for (let index = list.length - 1; index >= 0; index--) firstIndexes.set(revealed(list[index] ?? null), index);
  return (entry) => {
    const wanted = revealed(entry);
    if (typeof wanted === "string") return firstIndexes.get(wanted) ?? -1;
    return list.findIndex((other) => isSameEntry(other, wanted));
  };
}
