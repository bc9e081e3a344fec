/*
 * The wire format between Salt's Python and the engine: one JSON map a line, each side speaking in turn.
 *
 *   host    a request: {"want": "pillar", "id": ID, "tree": {"root": PATH}, ...}, as in ./request.ts
 *   engine  a question, any number of times. With "of": ID it is about another minion, as the master has cached it.
 *             {"read": "grains" | "pillar" | "opts", "key"?: KEY}
 *             {"call": NAME, "args": [...], "kwargs": {...}, "plain": BOOLEAN, "folder": PATH | null}
 *             {"stamps": [ID]}
 *   host    its answer: {"value": PACKED}, {} for a missing key, {"error": TEXT} or {"refused": TEXT}.
 *           A call that changed its arguments also has "arguments": PACKED [args, kwargs].
 *   engine  the reply: {"result": VALUE} or {"error": TEXT, "trace"?: TEXT}, with what is for Salt's log:
 *             "warnings": [TEXT], "helps"?: [TEXT], "profile"?: TEXT
 *
 * Each direction suits the reader's built-in parser. Python's keeps floats, big integers and order, so the engine
 * only tags maps with keys that are not text: {"\0": [[key, value]]}. JavaScript's keeps none of these, so the host
 * packs {"float": TEXT}, {"integer": HEX} and {"map": [[key, value]]}.
 */
import { JsonWriter } from "../../base/values/json.js";
import { keyIn } from "../../base/values/keys.js";
import { LIMITS } from "../../base/values/limits.js";
import { Float, integer, isMap, isScalar, type Key, type Value, type ValueMap } from "../../base/values/value.js";

const PAIRS = "\0";

/** The host gave no usable answer: a line that is not of this format, or an error. */
export class WireError extends Error {}

export type Message = Readonly<Record<string, unknown>>;

class WireWriter extends JsonWriter {
  protected override writeMap(map: ValueMap, margin: string): string {
    for (const key of map.keys()) {
      if (typeof key !== "string" || key === PAIRS) return `{"\\u0000":${this.writeList([...map], margin)}}`;
    }
    return super.writeMap(map, margin);
  }
}

export function toWire(value: Value): string {
  return new WireWriter().write(value);
}

export function isRecord(json: unknown): json is Message {
  return typeof json === "object" && json !== null && !Array.isArray(json);
}

export function parseMessage(line: string): Message {
  let message: unknown;
  try {
    message = JSON.parse(line);
  } catch {
    throw new WireError("a message is not JSON");
  }
  if (!isRecord(message)) throw new WireError("a message is not a map");
  return message;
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
