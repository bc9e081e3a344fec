import { replaceEach } from "../../../jinja/python/fuel.js";
import { dumpJson, escapeInJson } from "../../../jinja/python/json.js";
import type { PyValue } from "../../../jinja/python/objects.js";

/** Python's `ensure_ascii`. */
export function asciiOnly(json: string): string {
  return escapeInJson(json, /[\x7f-\uffff]/g);
}

/** `json.dumps` with its option `separators`. */
export function dumpWithSeparators(
  value: PyValue,
  sortKeys: boolean,
  indent: PyValue,
  comma: string,
  colon: string,
): string {
  return replaceEach(dumpJson(value, sortKeys, indent), /"[^"\\]*(?:\\.[^"\\]*)*"|(, |,(?=\n))|(: )/g, (match) => {
    const [string, foundComma, foundColon] = match;
    if (foundComma !== undefined) return comma;
    return foundColon === undefined ? string : colon;
  });
}
