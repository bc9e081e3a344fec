import { Annotation } from "./annotation.js";
import { keyIn } from "./keys.js";
import { floatRepr } from "./python.js";
import { Float, isList, isMap, Opaque, revealed, type Value, type ValueMap } from "./value.js";

class Fingerprinted extends Annotation {
  #fingerprint = "";

  static get(value: object): string | undefined {
    return #fingerprint in value ? value.#fingerprint : undefined;
  }

  static set(value: object, text: string): void {
    new Fingerprinted(value).#fingerprint = text;
  }
}

/** Text that two values share exactly when their types and contents are equal. A map's key order does not count. */
export function fingerprint(value: Value): string {
  if (typeof value === "string") return `${value.length}"${value}`;
  if (value instanceof Float) return `f${floatRepr(value.value + 0)}`;
  // Marking a value as secret does not change it.
  if (value instanceof Opaque) return (value.reason === "secret" ? "" : value.reason) + fingerprint(value.content);
  if (!isList(value) && !isMap(value)) return String(value);
  let known = Fingerprinted.get(value);
  if (known === undefined) {
    known = isList(value)
      ? `[${value.map(fingerprint).join()}]`
      : `{${Array.from(value, ([key, item]) => `${fingerprint(key)}:${fingerprint(item)}`)
          .sort()
          .join()}}`;
    Fingerprinted.set(value, known);
  }
  return known;
}

/** Equal in type and content: `1`, `1.0`, `true` and `"1"` all differ. */
export function equal(left: Value, right: Value): boolean {
  if (left === right) return true;
  return (typeof left === "object" || typeof right === "object") && fingerprint(left) === fingerprint(right);
}

function asNumber(value: Value): number | bigint | undefined {
  if (value instanceof Float) return value.value;
  if (typeof value === "boolean") return Number(value);
  return typeof value === "number" || typeof value === "bigint" ? value : undefined;
}

/**
 * Python's `==`, for where Salt or reclass decides by it: `1`, `1.0` and `true` are the same.
 * Key order counts only between two maps that pass `isOrdered`.
 */
export function pythonEqual(first: Value, second: Value, isOrdered?: (map: ValueMap) => boolean): boolean {
  const [one, other] = [revealed(first), revealed(second)];
  const alike = (left: Value, right: Value | undefined): boolean =>
    right !== undefined && pythonEqual(left, right, isOrdered);
  if (isMap(one)) {
    if (!isMap(other) || one.size !== other.size) return false;
    if (isOrdered?.(one) && isOrdered(other) && !alike([...one.keys()], [...other.keys()])) return false;
    return [...one].every(([key, item]) => alike(item, other.get(keyIn(other, key))));
  }
  if (isList(one)) {
    return isList(other) && one.length === other.length && one.every((item, index) => alike(item, other[index]));
  }
  const [left, right] = [asNumber(one), asNumber(other)];
  // These two comparisons are exact between a bigint and a number.
  return equal(one, other) || (left !== undefined && right !== undefined && left <= right && left >= right);
}
