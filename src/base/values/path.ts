import { type Keyed, keyIn } from "./keys.js";
import { pythonStr } from "./python.js";
import { integer, isList, isMap, type Key, type Value } from "./value.js";

export function splitPath(path: string): string[] {
  return path.split(":");
}

export function joinPath(keys: readonly Key[]): string {
  return keys.map(pythonStr).join(":");
}

/** The list index that a segment spells, if it is all digits. */
export function segmentIndex(segment: string): number | undefined {
  return /^\d+$/.test(segment) ? Number(segment) : undefined;
}

/** The key that a segment means in `map`: its text, or else the integer that its digits spell. */
export function segmentKey(map: Keyed, segment: string): Key {
  return map.has(segment) || segmentIndex(segment) === undefined ? segment : keyIn(map, integer(BigInt(segment)));
}

export function childAt(value: Value | undefined, segment: string): Value | undefined {
  if (isMap(value)) return value.get(segmentKey(value, segment));
  return isList(value) ? value[segmentIndex(segment) ?? -1] : undefined;
}

export function valueAt(root: Value, segments: readonly string[]): Value | undefined {
  return segments.reduce<Value | undefined>(childAt, root);
}

/** The segments of a JSON Pointer, as ajv reports places. */
export function pointerSegments(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}
