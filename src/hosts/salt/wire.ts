/*
 * The wire format between Salt's Python and the engine: one JSON map a line, each side speaking in turn.
 *
 *   host    {"want": "pillar" | "top" | "nodes", "id": ID, "tree": {"root": PATH, "reclass"?: PACKED}}
 *   engine  {"read": "grains" | "pillar" | "opts", "key"?: KEY}  or  {"call": NAME, "args": [...], "kwargs": {...}}
 *   host    {"value": PACKED},  {} for a missing key,  or  {"error": TEXT}          ... any number of times, then
 *   engine  {"result": VALUE, "warnings": [TEXT]}  or  {"error": TEXT, "warnings": [TEXT], "trace"?: TEXT}
 *
 * Each direction suits the reader's built-in parser. Python's keeps floats, big integers and order, so the engine
 * only tags maps with keys that are not text: {"\0": [[key, value]]}. JavaScript's keeps none of these, so the host
 * packs {"float": TEXT}, {"integer": HEX} and {"map": [[key, value]]}.
 */
import { JsonWriter } from "../../values/json.js";
import { keyIn } from "../../values/keys.js";
import { LIMITS } from "../../values/limits.js";
import { Float, integer, isMap, isScalar, type Key, type Value, type ValueMap } from "../../values/value.js";

/** Raised with each change to the format, here and in python/pillarclass_salt/wire.py. */
export const PROTOCOL = 1;

const PAIRS = "\0";
const WANTS = ["pillar", "top", "nodes"] as const;

/** The host gave no usable answer: a line that is not of this format, or an error. */
export class WireError extends Error {}

export interface WireRequest {
  readonly want: (typeof WANTS)[number];
  readonly id: string;
  readonly root: string;
  /** The options of a `reclass` stanza. */
  readonly reclass: ValueMap | undefined;
}

export class WireWriter extends JsonWriter {
  protected override writeMap(map: ValueMap, depth: number): string {
    for (const key of map.keys()) {
      if (typeof key !== "string" || key === PAIRS) return `{"\\u0000":${this.writeList([...map], depth)}}`;
    }
    return super.writeMap(map, depth);
  }
}

function isRecord(json: unknown): json is Readonly<Record<string, unknown>> {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

export function parseMessage(line: string): Readonly<Record<string, unknown>> {
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    throw new WireError("a message is not JSON");
  }
  if (!isRecord(message)) throw new WireError("a message is not a map");
  return message;
}

export function parseRequest(line: string): WireRequest {
  const { want: wanted, id, tree } = parseMessage(line);
  const want = WANTS.find((known) => known === wanted);
  if (want === undefined || typeof id !== "string" || !isRecord(tree) || typeof tree.root !== "string") {
    throw new WireError("a request lacks what it wants, its id or its tree");
  }
  const reclass = tree.reclass === undefined ? undefined : unpackMap(tree.reclass);
  return { want, id, root: tree.root, reclass };
}

export function unpack(packed: unknown, depth: number = 0): Value {
  if (packed === null || typeof packed === "string" || typeof packed === "boolean") return packed;
  if (typeof packed === "number" && Number.isSafeInteger(packed)) return packed + 0;
  if (depth > LIMITS.nesting) throw new WireError("a value is nested too deep");
  if (Array.isArray(packed)) return packed.map((item) => unpack(item, depth + 1));
  if (isRecord(packed)) {
    if (typeof packed.float === "string") return new Float(Number(packed.float));
    if (Array.isArray(packed.map)) return unpackPairs(packed.map, depth);
    const hex = typeof packed.integer === "string" ? /^(-?)(0x[\da-f]+)$/.exec(packed.integer) : null;
    if (hex?.[2] !== undefined) return integer(hex[1] === "-" ? -BigInt(hex[2]) : BigInt(hex[2]));
  }
  throw new WireError("a value is not packed");
}

export function unpackMap(packed: unknown): ValueMap {
  const value = unpack(packed);
  if (!isMap(value)) throw new WireError("a value is not a map");
  return value;
}

function unpackPairs(pairs: readonly unknown[], depth: number): ValueMap {
  const map = new Map<Key, Value>();
  for (const pair of pairs) {
    if (!Array.isArray(pair)) throw new WireError("a map's entry is not a pair");
    const key = unpack(pair[0], depth + 1);
    if (!isScalar(key)) throw new WireError("a key is not a scalar");
    map.set(keyIn(map, key), unpack(pair[1], depth + 1));
  }
  return map;
}
