import { floatRepr } from "./python.js";
import { FilledMap, MapSkeleton } from "./skeleton.js";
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

const KEPT_LABELS = 50_000;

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
  return typeof key === "string" ? key : scalarJson(key);
}

/** Writes JSON as Python does, and keeps the text of each map and list, since nodes share most of theirs. */
export class JsonWriter {
  private readonly written: WeakMap<object, string>[] = [];
  private readonly labels = new Map<Key, string>();

  /** With an empty `indent`, everything is on one line. */
  constructor(private readonly indent: string = "") {}

  write(value: Value, depth: number = 0): string {
    if (isScalar(value)) return scalarJson(value);
    const level = this.indent === "" ? 0 : depth;
    if (value instanceof FilledMap) {
      if (value.written?.writer !== this || value.written.depth !== level) {
        value.written = { writer: this, depth: level, text: this.fill(value, level) };
      }
      return value.written.text;
    }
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
    if (list.length === 0) return "[]";
    const margin = this.margin(depth + 1);
    return `[${margin}${list.map((item) => this.write(item, depth + 1)).join(`,${margin}`)}${this.margin(depth)}]`;
  }

  /** An override sees every map that has a key other than ordinary text. */
  protected writeMap(map: ValueMap, depth: number): string {
    return map.size === 0 ? "{}" : this.around(new MapSkeleton(map, []), depth).join("");
  }

  private fill(map: FilledMap, depth: number): string {
    const { skeleton, fillings } = map;
    if (skeleton.written?.writer !== this || skeleton.written.depth !== depth) {
      let ordinary = true;
      for (const key of map.keys()) ordinary &&= typeof key === "string" && key !== "\0";
      skeleton.written = { writer: this, depth, text: ordinary ? this.around(skeleton, depth) : null };
    }
    const pieces = skeleton.written.text;
    if (pieces === null) return this.writeMap(map, depth);
    let text = pieces[0] ?? "";
    for (let hole = 0; hole < fillings.length; hole++)
      text += this.write(fillings[hole] ?? null, depth + 1) + pieces[hole + 1];
    return text;
  }

  /** Each piece is joined, not added up, so that it is one flat string however often it is copied. */
  private around(skeleton: MapSkeleton, depth: number): string[] {
    const margin = this.margin(depth + 1);
    const comma = `,${margin}`;
    const pieces: string[] = [];
    let parts: string[] = [];
    let separator = `{${margin}`;
    skeleton.forEach((key, value) => {
      parts.push(separator, this.label(key));
      separator = comma;
      if (value !== undefined) parts.push(this.write(value, depth + 1));
      else {
        pieces.push(parts.join(""));
        parts = [];
      }
    });
    parts.push(this.margin(depth), "}");
    pieces.push(parts.join(""));
    return pieces;
  }

  private label(key: Key): string {
    let label = this.labels.get(key);
    if (label === undefined) {
      if (this.labels.size >= KEPT_LABELS) this.labels.clear();
      label = [scalarJson(keyText(key)), this.indent === "" ? ":" : ": "].join("");
      this.labels.set(key, label);
    }
    return label;
  }

  private margin(depth: number): string {
    return this.indent === "" ? "" : `\n${this.indent.repeat(depth)}`;
  }
}

export function toJson(value: Value, indent: string = ""): string {
  return new JsonWriter(indent).write(value);
}
