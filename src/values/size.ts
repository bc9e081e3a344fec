import { isList, isScalar, type Scalar, type Value } from "./value.js";

/** How large a value is with every shared part written out. */
export interface Size {
  readonly values: number;
  readonly bytes: number;
  readonly depth: number;
}

const sizes = new WeakMap<object, Size>();

function scalarBytes(value: Scalar): number {
  if (typeof value === "string") return value.length;
  return typeof value === "bigint" ? value.toString(16).length : 8;
}

export function sizeOf(value: Value): Size {
  if (isScalar(value)) return { values: 1, bytes: scalarBytes(value), depth: 0 };
  const known = sizes.get(value);
  if (known !== undefined) return known;
  const size = { values: 1, bytes: 0, depth: 1 };
  for (const item of value.values()) {
    if (isScalar(item)) {
      size.values++;
      size.bytes += scalarBytes(item);
    } else {
      const inner = sizeOf(item);
      size.values += inner.values;
      size.bytes += inner.bytes;
      size.depth = Math.max(size.depth, inner.depth + 1);
    }
  }
  if (!isList(value)) for (const key of value.keys()) size.bytes += scalarBytes(key);
  sizes.set(value, size);
  return size;
}
