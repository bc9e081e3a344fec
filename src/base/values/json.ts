import { floatRepr } from "./python.js";
import {
  Float,
  isList,
  isScalar,
  type Key,
  Opaque,
  type Scalar,
  type Value,
  type ValueList,
  type ValueMap,
} from "./value.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that JSON escapes
const NEEDS_ESCAPES = /["\\\u0000-\u001f\ud800-\udfff]/;

export function scalarJson(value: Scalar): string {
  if (typeof value === "string") return NEEDS_ESCAPES.test(value) ? JSON.stringify(value) : `"${value}"`;
  if (value instanceof Opaque) return `"${value}"`;
  if (!(value instanceof Float)) return String(value);
  return Number.isFinite(value.value) ? floatRepr(value.value) : String(value.value);
}

/** A key as Python's `json` turns it into text: `80` is `"80"` and `True` is `"true"`. */
export function keyText(key: Key): string {
  return typeof key === "string" || key instanceof Opaque ? String(key) : scalarJson(key);
}

/** Writes JSON as Python does. */
export class JsonWriter {
  /** With an empty `indent`, everything is on one line. */
  constructor(private readonly indent: string = "") {}

  /** `margin` starts each line of the value but its first. */
  write(value: Value, margin: string = this.indent && "\n"): string {
    if (isScalar(value)) return scalarJson(value);
    return isList(value) ? this.writeList(value, margin) : this.writeMap(value, margin);
  }

  protected writeList(list: ValueList, margin: string): string {
    if (list.length === 0) return "[]";
    const inner = margin + this.indent;
    return `[${inner}${list.map((item) => this.write(item, inner)).join(`,${inner}`)}${margin}]`;
  }

  protected writeMap(map: ValueMap, margin: string): string {
    if (map.size === 0) return "{}";
    const inner = margin + this.indent;
    const colon = this.indent === "" ? ":" : ": ";
    const entries: string[] = [];
    map.forEach((value, key) => {
      entries.push(scalarJson(keyText(key)) + colon + this.write(value, inner));
    });
    return `{${inner}${entries.join(`,${inner}`)}${margin}}`;
  }
}

export function toJson(value: Value, indent: string = ""): string {
  return new JsonWriter(indent).write(value);
}
