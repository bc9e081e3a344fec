import { keyText } from "./json.js";
import { keyIn } from "./keys.js";
import { LIMITS } from "./limits.js";
import { Float, integer, isList, isMap, isScalar, type Key, Opaque, type Value } from "./value.js";

/** Data as JavaScript callers pass and get it. */
export type Plain = null | boolean | number | bigint | string | Plain[] | PlainObject;
export interface PlainObject {
  [key: string]: Plain;
}

/** A fresh copy that the caller may change. */
export function toPlain(value: Value): Plain {
  if (value instanceof Float) return value.value;
  if (value instanceof Opaque) return String(value);
  if (isList(value)) return value.map(toPlain);
  // fromEntries defines own properties, so `__proto__` is an ordinary key.
  if (isMap(value)) return Object.fromEntries(Array.from(value, ([key, item]) => [keyText(key), toPlain(item)]));
  return value;
}

/** Throws a `TypeError` for what is not data, such as a function or an object that holds itself. */
export function fromPlain(plain: unknown, depth: number = 0): Value {
  if (depth > LIMITS.nesting) throw new TypeError(`data is nested more than ${LIMITS.nesting} deep, or holds itself`);
  if (plain === null || plain === undefined) return null;
  if (typeof plain === "string" || typeof plain === "boolean") return plain;
  if (typeof plain === "bigint") return integer(plain);
  if (typeof plain === "number") return Number.isInteger(plain) ? integer(BigInt(plain)) : new Float(plain);
  if (typeof plain !== "object") throw new TypeError(`a ${typeof plain} is not data`);
  if (plain instanceof Date) return plain.toISOString();
  if (Array.isArray(plain) || plain instanceof Set) return Array.from(plain, (item) => fromPlain(item, depth + 1));
  const map = new Map<Key, Value>();
  for (const [name, item] of plain instanceof Map ? plain : Object.entries(plain)) {
    const key = fromPlain(name, depth + 1);
    if (!isScalar(key)) throw new TypeError("a key must be a scalar");
    if (item !== undefined) map.set(keyIn(map, key), fromPlain(item, depth + 1));
  }
  return map;
}
