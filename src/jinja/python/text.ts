import { pythonRepr, textRepr } from "../../base/values/python.js";
import { isScalar, Opaque } from "../../base/values/value.js";
import { joinText, replaceEach, spend, UnknownUsed, visit } from "./fuel.js";
import { spendOnDigits } from "./numbers.js";
import { Markup, PythonObject, type PyValue, unmarked } from "./objects.js";
import { wrongType } from "./undefined.js";

const ENTITIES: Readonly<Record<string, string>> = { "&": "amp", "<": "lt", ">": "gt", '"': "#34", "'": "#39" };

/** Python's `repr`. */
export function repr(value: PyValue, depth: number = 0): string {
  visit(depth);
  if (typeof value === "string") {
    const plain = !/[^ -&(-[\]-~]/.test(value);
    spend(plain ? value.length >> 4 : 2 * value.length);
    return plain ? `'${value}'` : textRepr(value);
  }
  spendOnDigits(value);
  if (value instanceof Opaque) throw new UnknownUsed();
  if (isScalar(value)) return pythonRepr(value);
  const inner = (item: PyValue): string => repr(item, depth + 1);
  if (Array.isArray(value)) return `[${joinText(value, ", ", inner)}]`;
  if (value instanceof Map) return `{${joinText(value, ", ", ([key, item]) => `${inner(key)}: ${inner(item)}`)}}`;
  return value.describe(inner);
}

/** Python's `str`. */
export function str(value: PyValue): string {
  if (typeof value === "string") return value;
  return value instanceof PythonObject && value.text ? value.text() : repr(value);
}

/** For an argument that must be text already. */
export function asText(value: PyValue): string {
  const text = unmarked(value);
  return typeof text === "string" ? text : wrongType("text", value);
}

export function asTextOrNone(value: PyValue): string | null {
  return value === null ? null : asText(value);
}

/** `text`, as Markup if `model` is. */
export function markedLike(model: PyValue, text: string): PyValue {
  return model instanceof Markup ? new Markup(text) : text;
}

export function escapeHtml(value: PyValue): string {
  if (value instanceof Markup) return value.value;
  return replaceEach(str(value), /[&<>"']/g, ([character]) => `&${ENTITIES[character]};`);
}

/** Python's `ascii`. */
export function ascii(value: PyValue): string {
  return replaceEach(repr(value), /[^ -~]/gu, ([character]) => hexEscape(character));
}

/** A character as `\xe9`, `\u20ac` or `\U0001f600`. */
export function hexEscape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  if (hex.length <= 2) return `\\x${hex.padStart(2, "0")}`;
  return hex.length <= 4 ? `\\u${hex.padStart(4, "0")}` : `\\U${hex.padStart(8, "0")}`;
}
