import { Annotation } from "./annotation.js";
import { floatRepr } from "./python.js";
import { Float, isList, isMap, Opaque, type Value } from "./value.js";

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
