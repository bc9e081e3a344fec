import { isScalar, type Value } from "./value.js";

/** A report as one value, with its records as maps, so that the floats and big integers in it survive into JSON. */
export function recordValue(part: Value | object): Value {
  if (isScalar(part) || part instanceof Map) return part as Value;
  if (Array.isArray(part)) return part.map(recordValue);
  return new Map(Object.entries(part).map(([field, content]) => [field, recordValue(content)]));
}
