/** Takes back from a template what it has changed of the environment's values. This undoes `reveal` and the copy on write. */

import { isList, isMap, isScalar, type Key, Opaque, revealed, type Value } from "../../base/values/value.js";
import { visit } from "../python/fuel.js";
import { Markup, type PyValue, Tuple } from "../python/objects.js";
import { wrongType } from "../python/undefined.js";
import type { Tracking } from "./environment.js";
import { UNKNOWN } from "./unknowns.js";

/**
 * What the template's copy of `original` has become. Each part that has not changed is the original's own, so the
 * result is `original` itself if nothing has. In a report, a new value that was built from a secret is marked as one.
 */
export function takeBack(held: PyValue, original: Value | undefined, tracking: Tracking, depth: number = 0): Value {
  const { secrets, unknowns } = tracking;
  visit(depth);
  const value = held instanceof Markup ? held.value : held instanceof Tuple ? held.entries : held;
  if (isScalar(value)) {
    if (original !== undefined && revealed(original) === value) return original;
    return unknowns.tolerated && secrets.has(value) && !(value instanceof Opaque) ? new Opaque("secret", value) : value;
  }
  if (depth > 0 && unknowns.is(held)) return UNKNOWN;
  // The whole of the pillar or the grains must stay a dict, so there only what may have been written is unknown.
  const member = (item: PyValue, old: Value | undefined): Value => {
    const taken = takeBack(item, old, tracking, depth + 1);
    return taken !== old && unknowns.is(held) ? UNKNOWN : taken;
  };
  if (value instanceof Map) {
    const old = isMap(original) ? Array.from(original) : [];
    const oldByKey = new Map(old.map((entry) => [revealed(entry[0]), entry]));
    const entries = Array.from(value, ([key, item]): [Key, Value] => {
      if (!isScalar(key)) wrongType("a plain key", key);
      const [oldKey = key, oldItem] = oldByKey.get(key) ?? [];
      return [oldKey, member(item, oldItem)];
    });
    const isSame = entries.every(([key, item], index) => key === old[index]?.[0] && item === old[index][1]);
    return isMap(original) && isSame && entries.length === old.length ? original : new Map(entries);
  }
  if (!Array.isArray(value)) return wrongType("plain data", held);
  const items = value.map((item, index) => member(item, isList(original) ? original[index] : undefined));
  const isSame =
    isList(original) && original.length === items.length && items.every((item, index) => item === original[index]);
  return isSame ? original : items;
}
