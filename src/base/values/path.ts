/**
 * Key paths, such as `db:hosts:0`. Whatever `joinPath` prints, `splitPath` reads back.
 *
 * A colon inside a key is written `\:`. Backslashes are doubled only where they stand before a colon, so the keys
 * `C:` and `a\b` give `C\::a\b`.
 */

import { type Keyed, keyIn } from "./keys.js";
import { pythonStr } from "./python.js";
import { Float, integer, isList, isMap, isScalar, type Key, type Value } from "./value.js";

/** The keys that are neither text nor a number, as Python and as YAML print them. */
const CONSTANTS: ReadonlyMap<string, Key> = new Map<string, Key>([
  ["True", true],
  ["true", true],
  ["False", false],
  ["false", false],
  ["None", null],
  ["null", null],
]);

export function splitPath(path: string): string[] {
  if (!path.includes("\\:")) return path.split(":");
  const segments = [""];
  for (const [token, backslashes] of path.matchAll(/(\\*):|\\+|[^\\:]+/g)) {
    segments[segments.length - 1] += backslashes?.slice(0, backslashes.length >> 1) ?? token;
    if (backslashes === undefined) continue;
    if (backslashes.length % 2 === 0) segments.push("");
    else segments[segments.length - 1] += ":";
  }
  return segments;
}

export function joinPath(keys: readonly Key[]): string {
  const escaped = (key: Key, index: number): string =>
    pythonStr(key).replace(/\\+|:/g, (token: string, at: number, text: string) => {
      if (token === ":") return "\\:";
      const next = text[at + token.length] ?? (index < keys.length - 1 ? ":" : "");
      return next === ":" ? token + token : token;
    });
  return keys.map(escaped).join(":");
}

/** The list index that a segment spells, if it is all digits. */
export function segmentIndex(segment: string): number | undefined {
  return /^\d+$/.test(segment) ? Number(segment) : undefined;
}

function spelledKey(segment: string): Key | undefined {
  if (/^-?\d+$/.test(segment)) return integer(BigInt(segment));
  return /^-?\d+(?:\.\d+|(?:\.\d+)?e[-+]\d+)$/.test(segment) ? new Float(Number(segment)) : CONSTANTS.get(segment);
}

/** The key that a segment means in `map`: its text, or else the number, boolean or null that it spells. */
export function segmentKey(map: Keyed, segment: string): Key {
  const spelled = map.has(segment) ? undefined : spelledKey(segment);
  return spelled === undefined ? segment : keyIn(map, spelled);
}

export function childAt(value: Value | undefined, segment: string): Value | undefined {
  if (isMap(value)) return value.get(segmentKey(value, segment));
  return isList(value) ? value[segmentIndex(segment) ?? -1] : undefined;
}

export function valueAt(root: Value, segments: readonly string[]): Value | undefined {
  return segments.reduce<Value | undefined>(childAt, root);
}

/**
 * The segments of a path that a person typed. A shell eats the backslash of `\:`, so neighbouring segments are joined
 * where only that leads to a key: `repos:a:b` finds `repos: {"a:b": 1}`. A path that leads nowhere is read so that as
 * little of it as possible is left over.
 */
export function segmentsIn(root: Value, path: string): string[] {
  const written = splitPath(path);
  let best = written;
  let reached = 0;
  const follow = (value: Value, taken: readonly string[], from: number): void => {
    if (from > reached) [best, reached] = [[...taken, ...written.slice(from)], from];
    for (let to = from + 1; to <= written.length && reached < written.length && !isScalar(value); to++) {
      const segment = written.slice(from, to).join(":");
      const child = childAt(value, segment);
      if (child !== undefined) follow(child, [...taken, segment], to);
    }
  };
  follow(root, [], 0);
  return best;
}

/** The segments of a JSON Pointer, as ajv reports places. */
export function pointerSegments(pointer: string): string[] {
  return pointer
    .split("/")
    .slice(1)
    .map((segment) => segment.replaceAll("~1", "/").replaceAll("~0", "~"));
}
