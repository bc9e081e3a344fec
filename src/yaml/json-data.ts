import type { Source } from "../diagnostics/source.js";
import { fault, type TreeError } from "../diagnostics/tree-error.js";
import { LIMITS } from "../values/limits.js";
import { Float, integer, type Key, type Value } from "../values/value.js";
import { tooDeep } from "./limits.js";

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

class JsonReader {
  private readonly text: string;
  private at = 0;

  constructor(private readonly source: Source) {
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
    if (next === "[") return this.list(depth + 1);
    if (next === "{") return this.map(depth + 1);
    const from = this.at;
    if (this.skip(WORD)) return next === "n" ? null : next === "t";
    if (!this.skip(NUMBER)) throw this.invalid();
    const number = this.text.slice(from, this.at);
    return /^-?\d+$/.test(number) ? integer(BigInt(number)) : new Float(Number(number));
  }

  private list(depth: number): Value {
    const list: Value[] = [];
    this.eachEntry("]", () => list.push(this.value(depth)));
    return list;
  }

  private map(depth: number): Value {
    const map = new Map<Key, Value>();
    this.eachEntry("}", () => {
      const key = this.string();
      this.expect(":");
      map.set(key, this.value(depth));
    });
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
    return hasEscapes ? JSON.parse(`"${written}"`) : written;
  }

  /** Skips blanks, and gives the character after them, or "" at the end. */
  private next(): string {
    this.skip(BLANKS);
    return this.text.charAt(this.at);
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
