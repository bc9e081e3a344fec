import { pythonEqual } from "../base/values/equality.js";
import { revealed, type Value, type ValueList, type ValueMap } from "../base/values/value.js";
import { JsonObject } from "../template/sls/json.js";

/** Salt's YAML gives ordered dictionaries, and two of those differ if their order does. */
function isOrdered(map: ValueMap): boolean {
  return !(map instanceof JsonObject);
}

/**
 * Gives the index of the first entry of `list` that `pillar_merge_lists` takes an entry to repeat, or -1.
 * Most are strings, which need no search.
 */
export function entryFinder(list: ValueList): (entry: Value) => number {
  const firstIndexes = new Map<Value, number>();
  for (let index = list.length - 1; index >= 0; index--) firstIndexes.set(revealed(list[index] ?? null), index);
  return (entry) => {
    const wanted = revealed(entry);
    if (typeof wanted === "string") return firstIndexes.get(wanted) ?? -1;
    return list.findIndex((other) => pythonEqual(other, wanted, isOrdered));
  };
}
