import { lower } from "../python/characters.js";
import { spend } from "../python/fuel.js";
import { missingMember, subscripted } from "../python/members.js";
import { type PyValue, truthy, unmarked } from "../python/objects.js";
import { Undefined } from "../python/undefined.js";

export type Getter = (item: PyValue) => PyValue;

/** Follows a filter's `attribute` argument, such as `"address.0"`. With none, it gives the item. */
export function attributeGetter(attribute: PyValue, fallback: PyValue = null): Getter {
  if (attribute === null) return (item) => item;
  if (typeof attribute === "string") spend(attribute.length);
  const path =
    typeof attribute === "string"
      ? attribute.split(".").map((part) => (/^\d+$/.test(part) ? Number(part) : part))
      : [attribute];
  return (item) => {
    spend(2 * path.length);
    let value = item;
    for (const key of path) {
      const member = subscripted(value, key);
      value = member === undefined ? missingMember(value, key, () => "an item's attribute") : member;
      if (fallback !== null && value instanceof Undefined) value = fallback;
    }
    return value;
  };
}

/** Jinja's filters compare text without regard to case, unless they are told otherwise. */
export function sortKey(getter: Getter, caseSensitive: PyValue): Getter {
  if (truthy(caseSensitive)) return getter;
  return (item) => {
    const key = unmarked(getter(item));
    return typeof key === "string" ? lower(key) : key;
  };
}
