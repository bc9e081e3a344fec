import { keyText } from "../../base/values/json.js";
import { isList, isScalar, type Value } from "../../base/values/value.js";

/**
 * The path of two keys that JSON would write alike, such as `80` and `"80"`. Ansible would keep only one.
 * Nodes share most of their values, so `sound` gathers those that need no second search.
 */
export function clashingKey(value: Value, sound: WeakSet<object>): readonly string[] | undefined {
  if (isScalar(value) || sound.has(value)) return undefined;
  for (const [key, item] of value.entries()) {
    if (typeof key !== "string" && !isList(value) && value.has(keyText(key))) return [keyText(key)];
    const below = clashingKey(item, sound);
    if (below !== undefined) return [keyText(key), ...below];
  }
  sound.add(value);
  return undefined;
}
