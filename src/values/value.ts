/** A Python float. A bare `number` is always an integer, so `16.0` stays `16.0`. */
export class Float {
  constructor(readonly value: number) {}
}

/** Integers are `number` up to 2^53 and `bigint` only beyond, so `===` compares them. */
export type Scalar = null | boolean | number | bigint | Float | string;
export type Key = Scalar;
export type ValueList = readonly Value[];
export type ValueMap = ReadonlyMap<Key, Value>;

/** Fully resolved data. It is shared between nodes, so nothing may change it. */
export type Value = Scalar | ValueList | ValueMap;

export const EMPTY_MAP: ValueMap = new Map();

export function isMap(value: Value | undefined): value is ValueMap {
  return value instanceof Map;
}

export function isList(value: Value | undefined): value is ValueList {
  return Array.isArray(value);
}

export function isScalar(value: unknown): value is Scalar {
  return typeof value === "object" ? value === null || value instanceof Float : value !== undefined;
}

export function integer(value: bigint): number | bigint {
  const small = Number(value);
  return Number.isSafeInteger(small) ? small : value;
}

/** Names a value's type in a message, without showing the value. */
export function describeType(value: Value): string {
  if (value === null) return "null";
  if (isMap(value)) return "a map";
  if (isList(value)) return "a list";
  if (value instanceof Float) return "a float";
  if (typeof value === "string") return "text";
  return typeof value === "boolean" ? "a boolean" : "an integer";
}
