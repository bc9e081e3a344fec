import { floatRepr } from "./python.js";
import { Float, isList, isMap, type Value } from "./value.js";

const fingerprints = new WeakMap<object, string>();

/** Text that two values share exactly when their types and contents are equal. A map's key order does not count. */
export function fingerprint(value: Value): string {
  if (typeof value === "string") return `${value.length}"${value}`;
  if (value instanceof Float) return `f${floatRepr(value.value + 0)}`;
  if (!isList(value) && !isMap(value)) return String(value);
  let known = fingerprints.get(value);
  if (known === undefined) {
    known = isList(value)
      ? `[${value.map(fingerprint).join()}]`
      : `{${Array.from(value, ([key, item]) => `${fingerprint(key)}:${fingerprint(item)}`)
          .sort()
          .join()}}`;
    fingerprints.set(value, known);
  }
  return known;
}

/** Equal in type and content: `1`, `1.0`, `true` and `"1"` all differ. */
export function equal(left: Value, right: Value): boolean {
  return (
    left === right ||
    (typeof left === "object" && typeof right === "object" && fingerprint(left) === fingerprint(right))
  );
}
