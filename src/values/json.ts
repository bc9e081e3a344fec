import { floatRepr } from "./python.js";
import { Float, isList, isScalar, type Key, type Scalar, type Value, type ValueList, type ValueMap } from "./value.js";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the characters that JSON escapes
const NEEDS_ESCAPES = /["\\\u0000-\u001f\ud800-\udfff]/;

export function scalarJson(value: Scalar): string {
  if (typeof value === "string") return NEEDS_ESCAPES.test(value) ? JSON.stringify(value) : `"${value}"`;
  if (!(value instanceof Float)) return String(value);
  return Number.isFinite(value.value) ? floatRepr(value.value) : String(value.value);
}

/** A key as Python's `json` turns it into text: `80` is `"80"` and `True` is `"true"`. */
export function keyText(key: Key): string {
  return typeof key === "string" ? key : scalarJson(key);
}

/** Writes JSON as Python does, and keeps the text of each map and list, since nodes share most of theirs. */
export class JsonWriter {
  private readonly written: WeakMap<object, string>[] = [];

  /** With an empty `indent`, everything is on one line. */
  constructor(private readonly indent: string = "") {}

  write(value: Value, depth: number = 0): string {
    if (isScalar(value)) return scalarJson(value);
    const level = this.indent === "" ? 0 : depth;
    this.written[level] ??= new WeakMap();
    const written = this.written[level];
    let text = written.get(value);
    if (text === undefined) {
      text = isList(value) ? this.writeList(value, depth) : this.writeMap(value, depth);
      written.set(value, text);
    }
    return text;
  }

  protected writeList(list: ValueList, depth: number): string {
    return this.enclose(
      "[",
      list.map((item) => this.write(item, depth + 1)),
      "]",
      depth,
    );
  }

  protected writeMap(map: ValueMap, depth: number): string {
    const colon = this.indent === "" ? ":" : ": ";
    const entries: string[] = [];
    for (const [key, item] of map) entries.push(scalarJson(keyText(key)) + colon + this.write(item, depth + 1));
    return this.enclose("{", entries, "}", depth);
  }

  private enclose(open: string, entries: readonly string[], close: string, depth: number): string {
    if (this.indent === "" || entries.length === 0) return open + entries.join(",") + close;
    const margin = `\n${this.indent.repeat(depth)}`;
    return open + margin + this.indent + entries.join(`,${margin}${this.indent}`) + margin + close;
  }
}

export function toJson(value: Value, indent: string = ""): string {
  return new JsonWriter(indent).write(value);
}
