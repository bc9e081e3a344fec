import { isScalar } from "../../../base/values/value.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { fail, joinText, repeatText, replaceEach, unsupported, visit } from "../../../jinja/python/fuel.js";
import { Markup, type PyValue, unmarked } from "../../../jinja/python/objects.js";
import { asDict } from "../../../jinja/python/sequences.js";
import { asText, str } from "../../../jinja/python/text.js";

const ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function escaped(value: PyValue): string {
  return replaceEach(str(value), /[&<>"]/g, ([character]) => ENTITIES[character] ?? character);
}

function nameOf(key: PyValue): string {
  const name = asText(key);
  return /^[\p{L}_][\p{L}\d_.-]*$/u.test(name) ? name : fail("a key is not a name that XML allows");
}

/** A scalar is an element's text. In a dict, scalars are attributes, and the rest are children. */
function element(key: PyValue, marked: PyValue, depth: number): string {
  visit(depth);
  const value = unmarked(marked);
  if (Array.isArray(value)) {
    // For a list that starts otherwise, Salt repeats or drops entries.
    if (depth === 0 || !(value[0] instanceof Map)) unsupported('"xml" of a list, other than one of dicts in a dict,');
    return joinText(value, "", (entry) => element(key, entry, depth));
  }
  const name = nameOf(key);
  const start = `${repeatText(" ", depth)}<${name}`;
  if (value === "") return `${start}/>\n`;
  if (value !== null && isScalar(value)) return `${start}>${escaped(value)}</${name}>\n`;
  const entries = Array.from(asDict(value));
  const isChild = ([, item]: [PyValue, PyValue]): boolean => item instanceof Map || Array.isArray(item);
  const plain = entries.filter((entry) => !isChild(entry));
  const attributes = joinText(plain, "", ([attribute, item]) => ` ${nameOf(attribute)}="${escaped(item)}"`);
  const children = joinText(entries.filter(isChild), "", ([child, item]) => element(child, item, depth + 1));
  if (children === "") return `${start}${attributes}/>\n`;
  return `${start}${attributes}>\n${children}${repeatText(" ", depth)}</${name}>\n`;
}

export const XML_FILTERS: Definitions<PyValue> = {
  "xml()": (value) => {
    const [root, ...others] = asDict(value);
    if (root === undefined || others.length > 0) unsupported('"xml" of a dict that has not exactly one key');
    return new Markup(`<?xml version="1.0" ?>\n${element(...root, 0)}`);
  },
};
