import { joinText, visit } from "../../jinja/python/fuel.js";
import { type Dict, type PyValue, Tuple, unmarked } from "../../jinja/python/objects.js";
import { repr, str } from "../../jinja/python/text.js";
import { doubleQuoted, ESCAPED_IN_UNICODE } from "../salt/filters/yaml-dump.js";

function writeDict(dict: Dict, writeOther: (item: PyValue) => string): string {
  const entries = joinText(dict, ", ", ([key, item]) => {
    const text = unmarked(item);
    if (typeof text !== "string") return `${repr(key)}: ${writeOther(item)}`;
    return `${repr(key)}: ${/[\n\r\t]/.test(text) ? doubleQuoted(text, ESCAPED_IN_UNICODE) : repr(item)}`;
  });
  return `{${entries}}`;
}

function represent(value: PyValue, depth: number): string {
  visit(depth);
  const inner = (item: PyValue): string => represent(item, depth + 1);
  if (value instanceof Map) return writeDict(value, inner);
  if (Array.isArray(value)) return `[${joinText(value, ", ", inner)}]`;
  return value instanceof Tuple ? value.describe(inner) : repr(value, depth);
}

/**
 * What Salt's `jinja` renderer prints. It is Python's `str`, except that a dict's value with a line break or a tab is
 * double-quoted, so that YAML reads it back.
 */
export function printLikeSalt(value: PyValue, depth: number = 0): string {
  visit(depth);
  if (value instanceof Map) return writeDict(value, (item) => printLikeSalt(item, depth + 1));
  return Array.isArray(value) || value instanceof Tuple ? represent(value, depth) : str(value);
}
