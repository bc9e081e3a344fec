import { floatRepr } from "./python.js";
import { Float, type Key, Opaque, type Scalar, type Value, type ValueList } from "./value.js";
import { type Punctuation, Writer } from "./writer.js";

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

/** Writes JSON as Python does. Keep one for all the nodes of a run, so that what they share is written once. */
export class JsonWriter extends Writer {
  /** With an empty `indent`, everything is on one line. */
  constructor(private readonly indent: string = "") {
    super(indent !== "");
  }

  protected writeScalar(value: Scalar): string {
    return scalarJson(value);
  }

  protected writeList(list: ValueList, depth: number): string {
    if (list.length === 0) return "[]";
    const margin = this.margin(depth + 1);
    const items = list.map((item) => this.write(item, depth + 1));
    return `[${margin}${items.join(`,${margin}`)}${this.margin(depth)}]`;
  }

  protected punctuation(depth: number): Punctuation {
    const margin = this.margin(depth + 1);
    return { opening: `{${margin}`, separator: `,${margin}`, closing: `${this.margin(depth)}}` };
  }

  protected label(key: Key): string {
    return scalarJson(keyText(key)) + (this.indent === "" ? ":" : ": ");
  }

  protected afterLabel(_key: Key, value: Value, depth: number): string {
    return this.write(value, depth + 1);
  }

  private margin(depth: number): string {
    return this.indent === "" ? "" : `\n${this.indent.repeat(depth)}`;
  }
}

export function toJson(value: Value, indent: string = ""): string {
  return new JsonWriter(indent).write(value);
}
