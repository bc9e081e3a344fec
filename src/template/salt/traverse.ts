import { spend } from "../../jinja/python/fuel.js";
import { itemOf } from "../../jinja/python/members.js";
import { numeric, parseInteger } from "../../jinja/python/numbers.js";
import { type PyValue, unmarked } from "../../jinja/python/objects.js";
import { entryAt, iterate } from "../../jinja/python/sequences.js";
import { split } from "../../jinja/python/text-methods.js";
import { Undefined } from "../../jinja/python/undefined.js";
import { typedKey } from "./typed-key.js";

function child(parent: PyValue, segment: PyValue): PyValue | undefined {
  if (!Array.isArray(parent)) {
    const value = itemOf(parent, segment);
    if (value !== undefined || !(parent instanceof Map) || typeof segment !== "string") return value;
    // Finding the segment's type may take a run of the YAML parser.
    spend((/^[-+.\d]/.test(segment) ? 200 : 0) + segment.length);
    const key = typedKey(segment);
    return key === undefined ? undefined : itemOf(parent, key);
  }
  const index = typeof segment === "string" ? parseInteger(segment) : numeric(segment);
  for (const entry of iterate(parent)) {
    const value = entry instanceof Map ? itemOf(entry, index ?? segment) : undefined;
    if (value !== undefined) return value;
  }
  return typeof index === "number" ? entryAt(parent, index) : undefined;
}

/** Salt's walk along a path such as `a:b:0`. In a list, a segment is first looked for in each dict that it holds. */
export function traverse(data: PyValue, path: PyValue, delimiter: PyValue = ":"): PyValue | undefined {
  if (path instanceof Undefined) path.fail();
  const text = unmarked(path);
  const segments = typeof text === "string" ? split(text, delimiter, -1) : typeof text === "number" ? [text] : text;
  let value: PyValue | undefined = data;
  for (const segment of iterate(segments)) {
    value = child(value, segment);
    if (value === undefined) break;
  }
  return value;
}

export function traverseOr(data: PyValue, path: PyValue, fallback: PyValue = null, delimiter: PyValue = ":"): PyValue {
  const value = traverse(data, path, delimiter);
  return value === undefined ? fallback : value;
}
