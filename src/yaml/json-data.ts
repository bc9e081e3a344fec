import type { Source } from "../base/diagnostics/source.js";
import { fault, type TreeError } from "../base/diagnostics/tree-error.js";
import { LIMITS } from "../base/values/limits.js";
import { Float, integer, type Key, type Value } from "../base/values/value.js";
import { tooDeep } from "./limits.js";
import { Extents, setExtents, setPlaces } from "./places.js";

const BLANKS = /[ \t\n\r]*/y;
const WORD = /true|false|null/y;
const NUMBER = /-?Infinity|NaN|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][-+]?\d+)?/y;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON has none of these inside a string
const STRING_TEXT = /[^"\\\x00-\x1f]*/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;

/**
 * JSON as Python reads it, where `1e3` is a float and YAML would see text. Throws a `TreeError`.
 * `JSON.parse` would round big integers, lose the dot of `16.0` and reorder numeric keys.
 */
export function parseJson(source: Source): Value {
  return new JsonReader(source).document();
}

/** The same, noting where each entry stands. `newMap` makes each object's map. */
export function parsePlacedJson(source: Source, newMap: () => Map<Key, Value>): Value {
  const extents = new Extents();
  const value = new JsonReader(source, newMap, extents).document();
  setExtents(source, extents);
  return value;
}

class JsonReader {
  private readonly text: string;
  private at = 0;

  /** Without `extents`, no places are noted either. */
  constructor(
    private readonly source: Source,
    private readonly newMap: () => Map<Key, Value> = () => new Map(),
    private readonly extents?: Extents,
  ) {
    this.text = source.text;
  }

  document(): Value {
    const value = this.value(0);
    if (this.next() !== "") throw this.invalid();
    return value;
  }

  private value(depth: number): Value {
    const next = this.next();
    if (depth > LIMITS.nesting) throw tooDeep(this.source, this.at);
    if (next === '"') return this.string();
    const from = this.at;
    if (next === "[" || next === "{") {
      this.extents?.add(from, from + 1);
      return next === "[" ? this.list(depth + 1) : this.map(depth + 1);
    }
    const isWord = this.skip(WORD);
    if (!isWord && !this.skip(NUMBER)) throw this.invalid();
    this.extents?.add(from, this.at);
    if (isWord) return next === "n" ? null : next === "t";
    const number = this.text.slice(from, this.at);
    return /^-?\d+$/.test(number) ? integer(BigInt(number)) : new Float(Number(number));
  }

  private list(depth: number): Value {
    const list: Value[] = [];
    const offsets: number[] = [];
    this.eachEntry("]", () => {
      if (this.extents) offsets.push(this.nextOffset(), this.at);
      list.push(this.value(depth));
    });
    if (this.extents) setPlaces(list, { source: this.source, offsets });
    return list;
  }

  /** A repeated key keeps its first place in the order, and its last value. */
  private map(depth: number): Value {
    const map = this.newMap();
    const offsets = this.extents && new Map<Key, number[]>();
    this.eachEntry("}", () => {
      const keyOffset = this.nextOffset();
      const key = this.string();
      this.expect(":");
      offsets?.set(key, [keyOffset, this.nextOffset()]);
      map.set(key, this.value(depth));
    });
    if (offsets) setPlaces(map, { source: this.source, offsets: [...offsets.values()].flat() });
    return map;
  }

  private eachEntry(closing: string, read: () => void): void {
    this.at++;
    if (this.next() !== closing) {
      for (read(); this.next() === ","; read()) this.at++;
    }
    this.expect(closing);
  }

  private string(): string {
    this.expect('"');
    const from = this.at;
    let hasEscapes = false;
    for (this.skip(STRING_TEXT); this.text.charAt(this.at) !== '"'; this.skip(STRING_TEXT)) {
      if (!this.skip(ESCAPE)) throw this.invalid();
      hasEscapes = true;
    }
    const written = this.text.slice(from, this.at++);
    this.extents?.add(from - 1, this.at);
    return hasEscapes ? JSON.parse(`"${written}"`) : written;
  }

  /** Skips blanks, and gives the character after them, or "" at the end. */
  private next(): string {
    return this.text.charAt(this.nextOffset());
  }

  private nextOffset(): number {
    this.skip(BLANKS);
    return this.at;
  }

  private expect(character: string): void {
    if (this.next() !== character) throw this.invalid();
    this.at++;
  }

  private skip(token: RegExp): boolean {
    token.lastIndex = this.at;
    if (!token.test(this.text)) return false;
    this.at = token.lastIndex;
    return true;
  }

  private invalid(): TreeError {
    const help = likelyCause(this.text, this.at);
    return fault("yaml-syntax", "this is not valid JSON", [this.source.position(this.at)], help);
  }
}

function likelyCause(text: string, offset: number): string | undefined {
  const found = text.charAt(offset);
  const followsComma = text.slice(0, offset).trimEnd().endsWith(",");
  if (found === "") return "it ends before all its brackets are closed";
  if ("]}".includes(found) && followsComma) return "delete the comma after the last entry";
  if ("/#".includes(found)) return "JSON has no comments";
  return found === "'" ? "JSON takes only double quotes" : undefined;
}
