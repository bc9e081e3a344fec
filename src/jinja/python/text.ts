import { pythonRepr, textRepr } from "../../values/python.js";
import { isScalar } from "../../values/value.js";
import { joinText, replaceEach, spend, visit } from "./fuel.js";
import { spendOnDigits } from "./numbers.js";
import { Markup, PythonObject, type PyValue, unmarked } from "./objects.js";
import { wrongType } from "./undefined.js";

const ENTITIES: Readonly<Record<string, string>> = { "&": "amp", "<": "lt", ">": "gt", '"': "#34", "'": "#39" };

/** Python's `repr`. */
export function repr(thing: PyValue, depth: number = 0): string {
  visit(depth);
  if (typeof thing === "string") {
    const plain = !/[^ -&(-[\]-~]/.test(thing);
    spend(plain ? thing.length >> 4 : 2 * thing.length);
    return plain ? `'${thing}'` : textRepr(thing);
  }
  spendOnDigits(thing);
  if (isScalar(thing)) return pythonRepr(thing);
  const inner = (item: PyValue): string => repr(item, depth + 1);
  if (Array.isArray(thing)) return `[${joinText(thing, ", ", inner)}]`;
  if (thing instanceof Map) return `{${joinText(thing, ", ", ([key, item]) => `${inner(key)}: ${inner(item)}`)}}`;
  return thing.describe(inner);
}

/** Python's `str`. */
export function str(thing: PyValue): string {
  if (typeof thing === "string") return thing;
  return thing instanceof PythonObject && thing.text ? thing.text() : repr(thing);
}

/** For an argument that must be text already. */
export function asText(thing: PyValue): string {
  const text = unmarked(thing);
  return typeof text === "string" ? text : wrongType("text", thing);
}

export function asTextOrNone(thing: PyValue): string | null {
  return thing === null ? null : asText(thing);
}

/** `text`, as Markup if `model` is. */
export function markedLike(model: PyValue, text: string): PyValue {
  return model instanceof Markup ? new Markup(text) : text;
}

export function escapeHtml(thing: PyValue): string {
  if (thing instanceof Markup) return thing.value;
  return replaceEach(str(thing), /[&<>"']/g, ([character]) => `&${ENTITIES[character]};`);
}

/** Python's `ascii`. */
export function ascii(thing: PyValue): string {
  return replaceEach(repr(thing), /[^ -~]/gu, ([character]) => hexEscape(character));
}

/** A character as `\xe9`, `\u20ac` or `\U0001f600`. */
export function hexEscape(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16);
  const [letter, width] = hex.length <= 2 ? ["x", 2] : hex.length <= 4 ? ["u", 4] : ["U", 8];
  return `\\${letter}${hex.padStart(width, "0")}`;
}
