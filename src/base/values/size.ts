import { Annotation } from "./annotation.js";
import { isList, isScalar, Opaque, type Scalar, type Value } from "./value.js";

/** How large a value is with every shared part written out. */
export interface Size {
  values: number;
  bytes: number;
  depth: number;
}

/** Without it, references that multiply a value would take as long to refuse as to write out. */
class Measured extends Annotation {
  #size: Size | undefined;

  static get(value: object): Size | undefined {
    return #size in value ? value.#size : undefined;
  }

  static set(value: object, size: Size): void {
    new Measured(value).#size = size;
  }
}

function scalarBytes(value: Scalar): number {
  if (typeof value === "string") return value.length;
  if (value instanceof Opaque) return scalarBytes(value.content);
  return typeof value === "bigint" ? value.toString(16).length : 8;
}

function addEntry(size: Size, entry: Value): void {
  if (isScalar(entry)) {
    size.values++;
    size.bytes += scalarBytes(entry);
    return;
  }
  const inner = sizeOf(entry);
  size.values += inner.values;
  size.bytes += inner.bytes;
  size.depth = Math.max(size.depth, inner.depth + 1);
}

export function sizeOf(value: Value): Readonly<Size> {
  if (isScalar(value)) return { values: 1, bytes: scalarBytes(value), depth: 0 };
  const known = Measured.get(value);
  if (known !== undefined) return known;
  const size = { values: 1, bytes: 0, depth: 1 };
  for (const entry of value.values()) addEntry(size, entry);
  if (!isList(value)) for (const key of value.keys()) size.bytes += scalarBytes(key);
  Measured.set(value, size);
  return size;
}
