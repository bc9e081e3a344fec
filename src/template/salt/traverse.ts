import { Opaque } from "../../base/values/value.js";
import { currentMeter, spend } from "../../jinja/python/fuel.js";
import { findItem, itemOf } from "../../jinja/python/members.js";
import { numeric, parseInteger } from "../../jinja/python/numbers.js";
import { type PyValue, unmarked } from "../../jinja/python/objects.js";
import { toList } from "../../jinja/python/sequences.js";
import { split } from "../../jinja/python/text-methods.js";
import { Undefined } from "../../jinja/python/undefined.js";
import { typedKey } from "./typed-key.js";

/** The key of a dict that a segment means: its text, or else the number, boolean or null that it spells. */
function keyFor(dict: PyValue, segment: PyValue): PyValue {
  if (!(dict instanceof Map) || typeof segment !== "string" || findItem(dict, segment) !== undefined) return segment;
  // Finding the segment's type may take a run of the YAML parser.
  spend((/^[-+.\d]/.test(segment) ? 200 : 0) + segment.length);
  const key = typedKey(segment);
  return key !== undefined && findItem(dict, key) !== undefined ? key : segment;
}

/** `rest` holds the segments after this one. */
function child(parent: PyValue, segment: PyValue, rest: readonly PyValue[]): PyValue | undefined {
  let key = keyFor(parent, segment);
  if (Array.isArray(parent)) {
    const index = typeof segment === "string" ? parseInteger(segment) : numeric(segment);
    key = index ?? segment;
    for (const [position, entry] of parent.entries()) {
      spend(1);
      if (entry instanceof Map && findItem(entry, key) !== undefined)
        return itemOf(itemOf(parent, position) ?? null, key);
    }
  }
  if (parent instanceof Opaque || parent instanceof Undefined || findItem(parent, key) !== undefined)
    return itemOf(parent, key);
  currentMeter().lookedUp(parent, key, undefined, rest);
  return undefined;
}

/** Salt's walk along a path such as `a:b:0`. In a list, a segment is first looked for in each dict that it holds. */
export function traverse(data: PyValue, path: PyValue, delimiter: PyValue = ":"): PyValue | undefined {
  if (path instanceof Undefined) path.fail();
  const text = unmarked(path);
  const segments = typeof text === "string" ? split(text, delimiter, -1) : typeof text === "number" ? [text] : text;
  let value: PyValue | undefined = data;
  const rest = toList(segments);
  while (value !== undefined && rest.length > 0) value = child(value, rest.shift() ?? null, rest);
  return value;
}

export function traverseOr(data: PyValue, path: PyValue, fallback: PyValue = null, delimiter: PyValue = ":"): PyValue {
  const value = traverse(data, path, delimiter);
  return value === undefined ? fallback : value;
}
