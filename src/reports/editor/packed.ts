/**
 * A value as one string, which passes between threads at the cost of a copy, and can be searched without being unpacked.
 * Each value is a letter for its type, the length of its body, a colon and the body:
 *
 *     {port: 80, tls: [true]}      m30:s4:porti2:80s3:tlsl7:b4:True
 *
 * A map's entries are sorted, so two values are equal exactly when their strings are.
 */

import { globRegex } from "../../base/values/glob.js";
import { pythonStr } from "../../base/values/python.js";
import { Float, integer, isList, isScalar, type Key, type Scalar, type Value } from "../../base/values/value.js";

export type Packed = string;

export interface PackedMatch {
  readonly keys: readonly string[];
  readonly value: Packed;
}

/** Keys that YAML spells otherwise than Python. */
const PYTHON_NAMES: Readonly<Record<string, string>> = { true: "True", false: "False", null: "None" };

const ZERO = 48;
const COLON = 58;

function typeOf(value: Scalar): string {
  if (value === null) return "n";
  if (value instanceof Float) return "f";
  if (typeof value === "boolean") return "b";
  return typeof value === "number" || typeof value === "bigint" ? "i" : "s";
}

export function pack(value: Value): Packed {
  if (typeof value === "string") return `s${value.length}:${value}`;
  if (isScalar(value)) return `${typeOf(value)}${pythonStr(value).length}:${pythonStr(value)}`;
  if (isList(value)) {
    const body = value.map(pack).join("");
    return `l${body.length}:${body}`;
  }
  const keys = Array.from(value.keys(), (key) => ({ key, text: pythonStr(key) }));
  keys.sort((one, other) => (one.text < other.text ? -1 : 1));
  const body = keys.map(({ key }) => pack(key) + pack(value.get(key) ?? null)).join("");
  return `m${body.length}:${body}`;
}

function bodyStart(packed: Packed, at: number): number {
  let colon = at + 2;
  while (packed.charCodeAt(colon) !== COLON) colon++;
  return colon + 1;
}

function endOfValue(packed: Packed, at: number): number {
  let length = 0;
  let next = at + 1;
  for (let code = packed.charCodeAt(next); code !== COLON; code = packed.charCodeAt(++next)) {
    length = 10 * length + code - ZERO;
  }
  return next + 1 + length;
}

function partsOf(packed: Packed, most: number = Number.POSITIVE_INFINITY): Packed[] {
  const parts: Packed[] = [];
  for (let at = bodyStart(packed, 0); at < packed.length && parts.length < most; at = endOfValue(packed, at)) {
    parts.push(packed.slice(at, endOfValue(packed, at)));
  }
  return parts;
}

export function isPackedScalar(packed: Packed): boolean {
  return packed[0] !== "m" && packed[0] !== "l";
}

/** With `most`, only that many entries are unpacked in all, counted in reading order. */
export function unpack(whole: Packed, most: number = Number.POSITIVE_INFINITY): Value {
  let left = most;
  const unpacked = (packed: Packed): Value => {
    if (isPackedScalar(packed)) return scalarOf(packed);
    const width = packed[0] === "m" ? 2 : 1;
    const parts = partsOf(packed, width * Math.max(left, 1));
    const entries: [Key, Value][] = [];
    for (let at = 0; at < parts.length && (at === 0 || left > 0); at += width) {
      left--;
      entries.push([width === 2 ? scalarOf(parts[at] as Packed) : at, unpacked(parts[at + width - 1] as Packed)]);
    }
    return width === 2 ? new Map(entries) : entries.map(([, item]) => item);
  };
  return unpacked(whole);
}

function scalarOf(packed: Packed): Scalar {
  const body = packed.slice(bodyStart(packed, 0));
  if (packed[0] === "i") return integer(BigInt(body));
  if (packed[0] === "f") return new Float(Number(body.replace("inf", "Infinity")));
  if (packed[0] === "b") return body === "True";
  return packed[0] === "n" ? null : body;
}

/** Calls `visit` with each key of a map, as text, and where its value lies. */
export function eachKey(packed: Packed, visit: (key: string, start: number, end: number) => void): void {
  for (let at = bodyStart(packed, 0); packed[0] === "m" && at < packed.length; ) {
    const start = endOfValue(packed, at);
    const end = endOfValue(packed, start);
    visit(packed.slice(bodyStart(packed, at), start), start, end);
    at = end;
  }
}

function childOf(packed: Packed, key: string): Packed | undefined {
  if (packed[0] === "l") return /^\d+$/.test(key) ? partsOf(packed)[Number(key)] : undefined;
  for (let at = bodyStart(packed, 0); packed[0] === "m" && at < packed.length; ) {
    const [body, start] = [bodyStart(packed, at), endOfValue(packed, at)];
    at = endOfValue(packed, start);
    if (start - body === key.length && packed.startsWith(key, body)) return packed.slice(start, at);
  }
  return undefined;
}

/** A key path to look for in many values. A `*` in it stands for any text. */
export class PackedSearch {
  private readonly globs: readonly (RegExp | undefined)[];

  constructor(private readonly path: readonly string[]) {
    this.globs = path.map((part) => (part.includes("*") ? globRegex(part) : undefined));
  }

  matchesIn(value: Packed, keys: readonly string[] = []): PackedMatch[] {
    const [part, glob] = [this.path[keys.length], this.globs[keys.length]];
    if (part === undefined) return [{ keys, value }];
    const children: [string, Packed | undefined][] = [];
    if (glob === undefined) {
      const alias = Object.hasOwn(PYTHON_NAMES, part) ? PYTHON_NAMES[part] : undefined;
      children.push([part, childOf(value, part) ?? (alias && childOf(value, alias))]);
    } else if (value[0] === "l") {
      for (const [index, item] of partsOf(value).entries())
        if (glob.test(`${index}`)) children.push([`${index}`, item]);
    } else eachKey(value, (key, start, end) => glob.test(key) && children.push([key, value.slice(start, end)]));
    return children.flatMap(([key, child]) => (child === undefined ? [] : this.matchesIn(child, [...keys, key])));
  }
}
