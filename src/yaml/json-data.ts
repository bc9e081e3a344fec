import type { JSONVisitor } from "jsonc-parser";
import type { Source } from "../base/diagnostics/source.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { library } from "../base/libraries/library.js";
import { LIMITS } from "../base/values/limits.js";
import { Float, integer, type Key, type Value } from "../base/values/value.js";
import { tooDeep } from "./limits.js";
import { Extents, setExtents, setPlaces } from "./places.js";

/** Python reads `NaN` and `Infinity` too. Outside strings, the parser is shown digits in their place. */
const STRING_OR_PYTHON_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|(?<![\w.+]|[eE]-)(?<!-(?=N))(NaN|Infinity)(?![\w.])/g;

/** A map or a list whose entries are still being read. */
interface Open {
  readonly container: Map<Key, Value> | Value[];
  /** The offsets of each entry's key and value. A repeated key keeps its first place in the order, and its last value. */
  readonly offsets: Map<Key, readonly number[]> | undefined;
}

/**
 * JSON as Python reads it, where `1e3` is a float and YAML would see text. Throws a `TreeError`.
 * `JSON.parse` would round big integers, lose the dot of `16.0` and reorder numeric keys.
 */
export function parseJson(source: Source): Value {
  return readJson(source, () => new Map());
}

/** The same, noting where each entry stands. `newMap` makes each object's map. */
export function parsePlacedJson(source: Source, newMap: () => Map<Key, Value>): Value {
  const extents = new Extents();
  const value = readJson(source, newMap, extents);
  setExtents(source, extents);
  return value;
}

/** Without `extents`, no places are noted either. */
function readJson(source: Source, newMap: () => Map<Key, Value>, extents?: Extents): Value {
  const { text } = source;
  const root: Value[] = [];
  const stack: Open[] = [];
  let open: Open = { container: root, offsets: undefined };
  let key = "";
  let keyOffset = 0;

  function add(value: Value, offset: number, length: number): void {
    const { container, offsets } = open;
    extents?.add(offset, offset + length);
    if (Array.isArray(container)) {
      offsets?.set(container.length, [offset, offset]);
      container.push(value);
    } else {
      offsets?.set(key, [keyOffset, offset]);
      container.set(key, value);
    }
  }

  function begin(container: Open["container"], offset: number): void {
    if (stack.length > LIMITS.nesting) throw tooDeep(source, offset);
    add(container, offset, 1);
    stack.push(open);
    open = { container, offsets: extents && new Map() };
  }

  function end(): void {
    if (open.offsets) setPlaces(open.container, { source, offsets: [...open.offsets.values()].flat() });
    open = stack.pop() ?? open;
  }

  const visitor: JSONVisitor = {
    onObjectBegin: (offset) => begin(newMap(), offset),
    onArrayBegin: (offset) => begin([], offset),
    onObjectEnd: end,
    onArrayEnd: end,
    onObjectProperty: (name, offset, length) => {
      [key, keyOffset] = [name, offset];
      extents?.add(offset, offset + length);
    },
    onLiteralValue: (value: string | number | boolean | null, offset, length) =>
      add(typeof value === "number" ? pythonNumber(text.slice(offset, offset + length)) : value, offset, length),
    onError: (_, offset) => {
      throw fault("json-syntax", "this is not valid JSON", [source.position(offset)], likelyCause(text, offset));
    },
  };
  const masked = /NaN|Infinity/.test(text)
    ? text.replace(STRING_OR_PYTHON_NUMBER, (token, word?: string) => (word ? "1".repeat(word.length) : token))
    : text;
  library("jsonc").visit(masked, visitor, { disallowComments: true });
  return root[0] ?? null;
}

function pythonNumber(written: string): Value {
  return /^-?\d+$/.test(written) ? integer(BigInt(written)) : new Float(Number(written));
}

function likelyCause(text: string, offset: number): string | undefined {
  const next = text.charAt(offset);
  const followsComma = text.slice(0, offset).trimEnd().endsWith(",");
  if (next === "") return "it ends before all its brackets are closed";
  if ("]}".includes(next) && followsComma) return "delete the comma after the last entry";
  if ("/#".includes(next)) return "JSON has no comments";
  return next === "'" ? "JSON takes only double quotes" : undefined;
}
