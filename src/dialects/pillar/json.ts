import type { Source } from "../../diagnostics/source.js";
import { Float, integer, type Key, type Value } from "../../values/value.js";
import { parseJson } from "../../yaml/json-data.js";
import { Extents, setExtents, setPlaces } from "../../yaml/places.js";

/** A dictionary from JSON. Unlike one from YAML, its key order does not count when Salt compares it. */
export class JsonObject extends Map<Key, Value> {}

/** In valid JSON, commas and colons say nothing that the order of the other tokens does not. */
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|[[\]{}]|[^\s,:[\]{}]+/g;

function scalarOf(token: string): Value {
  if (/^["tfn]/.test(token)) return JSON.parse(token) as string | boolean | null;
  return /^-?\d+$/.test(token) ? integer(BigInt(token)) : new Float(Number(token));
}

/** Reads JSON that is known to be valid, and notes where each entry stands. */
class PlacingReader {
  private readonly tokens: RegExpExecArray[];
  private next = 0;

  constructor(private readonly source: Source) {
    this.tokens = [...source.text.matchAll(TOKEN)];
    // A report tells by a scalar's whole extent whether it holds a secret.
    const extents = new Extents();
    for (const { index, 0: token } of this.tokens) extents.add(index, index + token.length);
    setExtents(source, extents);
  }

  read(): Value {
    const token = this.tokens[this.next++]?.[0] ?? "null";
    if (token === "{") return this.readObject();
    return token === "[" ? this.readArray() : scalarOf(token);
  }

  private get offset(): number {
    return this.tokens[this.next]?.index ?? 0;
  }

  private skip(bracket: string): boolean {
    const isThere = this.tokens[this.next]?.[0] === bracket;
    if (isThere) this.next++;
    return isThere;
  }

  private readArray(): Value {
    const list: Value[] = [];
    const offsets: number[] = [];
    while (!this.skip("]")) {
      offsets.push(this.offset, this.offset);
      list.push(this.read());
    }
    setPlaces(list, { source: this.source, offsets });
    return list;
  }

  /** A repeated key keeps its first place in the order, and its last value. */
  private readObject(): Value {
    const object = new JsonObject();
    const offsets = new Map<Key, number[]>();
    while (!this.skip("}")) {
      const keyOffset = this.offset;
      const key = this.read() as string;
      offsets.set(key, [keyOffset, this.offset]);
      object.set(key, this.read());
    }
    setPlaces(object, { source: this.source, offsets: [...offsets.values()].flat() });
    return object;
  }
}

/** Salt's `json` renderer. Throws a `TreeError`. */
export function renderJson(source: Source): Value {
  // Blanking the shebang keeps every offset.
  const text = source.text.replace(/^#!.*/, (line) => " ".repeat(line.length));
  if (text.trim() === "") return null;
  const body: Source = { file: source.file, text, position: (offset, end) => source.position(offset, end) };
  parseJson(body);
  return new PlacingReader(body).read();
}
