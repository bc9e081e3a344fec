/** A Python float. A bare `number` is always an integer, so `16.0` stays `16.0`. */
export class Float {
  constructor(readonly value: number) {}
}

/**
 * A scalar that a report must not show, or does not know. Only a request for a report makes one, so no host gets one.
 * However it is printed, it reads "(hidden)", "(encrypted)" or "(unknown)".
 */
export class Opaque {
  constructor(
    /** `unknown` needs a Salt call that had no answer. `failed` stands for a value whose error has been reported. */
    readonly reason: "secret" | "encrypted" | "unknown" | "failed",
    /** What tells it from another: a secret's real value, or the ciphertext. For comparing, never for printing. */
    readonly content: ClearScalar = null,
  ) {}

  toString(): string {
    if (this.reason === "secret") return "(hidden)";
    return this.reason === "encrypted" ? "(encrypted)" : "(unknown)";
  }
}

/** Integers are `number` up to 2^53 and `bigint` only beyond, so `===` compares them. */
export type ClearScalar = null | boolean | number | bigint | Float | string;
export type Scalar = ClearScalar | Opaque;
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
  if (typeof value !== "object") return value !== undefined;
  return value === null || value instanceof Float || value instanceof Opaque;
}

/** A marked secret's real value, for the engine's own decisions. Anything else comes back as it is. */
export function revealed<Other>(value: Other | Opaque): Other | Scalar {
  return value instanceof Opaque && value.reason === "secret" ? value.content : value;
}

export function integer(value: bigint): number | bigint {
  const small = Number(value);
  return Number.isSafeInteger(small) ? small : value;
}

/** Names a value's type in a message, without showing the value. */
export function describeType(value: Value): string {
  if (value === null) return "null";
  if (value instanceof Opaque) return value.reason === "secret" ? describeType(value.content) : "an unknown value";
  if (isMap(value)) return "a map";
  if (isList(value)) return "a list";
  if (value instanceof Float) return "a float";
  if (typeof value === "string") return "text";
  return typeof value === "boolean" ? "a boolean" : "an integer";
}
