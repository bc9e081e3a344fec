import type { Definitions } from "../../../jinja/python/builtins.js";
import { order } from "../../../jinja/python/comparison.js";
import { fail } from "../../../jinja/python/fuel.js";
import { dumpJson, escapeInJson } from "../../../jinja/python/json.js";
import { type PyValue, truthy } from "../../../jinja/python/objects.js";
import { toList, unpack } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import { distinct } from "./collection.js";
import { asciiOnly, dumpWithSeparators } from "./json.js";

function extreme(value: PyValue, sign: 1 | -1): PyValue {
  const items = toList(value);
  if (items.length === 0) fail("an empty list has no least or greatest entry");
  return items.reduce((best, item) => (sign * order(item, best) > 0 ? item : best));
}

function toJson(
  value: PyValue,
  indent: PyValue = null,
  sortKeys: PyValue = false,
  ensureAscii: PyValue = true,
  separators: PyValue = null,
): string {
  const [comma, colon] = separators === null ? [] : unpack(separators, 2).map(asText);
  const json =
    comma === undefined || colon === undefined
      ? dumpJson(value, truthy(sortKeys), indent)
      : dumpWithSeparators(value, truthy(sortKeys), indent, comma, colon);
  return escapeInJson(truthy(ensureAscii) ? asciiOnly(json) : json, /[<>&']/g);
}

/**
 * The filters with which Salt's own renderer replaces Jinja2's. SaltClass does not use that renderer.
 * Salt defines an `indent` too, but puts Jinja2's back when that is 2.11 or later.
 */
export const OVERRIDING_FILTERS: Definitions<PyValue> = {
  "max()": (value) => extreme(value, 1),
  "min()": (value) => extreme(value, -1),
  "tojson(indent?, sort_keys?, ensure_ascii?, separators?)": toJson,
  "unique()": (value) => distinct(value, value, value),
};
