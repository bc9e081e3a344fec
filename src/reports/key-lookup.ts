/** Finds the key that a person typed, or says what they may have meant. */

import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { closest } from "../base/diagnostics/suggest.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import { childAt, joinPath, segmentKey, segmentsIn, splitPath, valueAt } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import { describeType, isList, isMap, type Key, type Value } from "../base/values/value.js";
import type { KeyMatch } from "./key-pattern.js";

/** As much of a path as exists, and the rest of it. */
function followPath(data: Value, path: string): KeyMatch & { readonly rest: readonly string[] } {
  const segments = segmentsIn(data, path);
  const keys: Key[] = [];
  let value = data;
  for (const segment of segments) {
    const child = childAt(value, segment);
    if (child === undefined) break;
    keys.push(isMap(value) ? segmentKey(value, segment) : Number(segment));
    value = child;
  }
  return { keys, value, rest: segments.slice(keys.length) };
}

/** It is undefined where there is no such key. */
export function findKey(data: Value, path: string): KeyMatch | undefined {
  const { keys, value, rest } = followPath(data, path);
  return rest.length === 0 ? { keys, value } : undefined;
}

/** The shallowest path that ends in these segments, as `app:port` does for `port`. */
function pathEndingIn(data: Value, segments: readonly string[]): string | undefined {
  const queue: KeyMatch[] = [{ keys: [], value: data }];
  for (const { keys, value } of queue) {
    if (valueAt(value, segments) !== undefined) return joinPath([...keys, ...segments]);
    if (isMap(value)) for (const [key, child] of value) queue.push({ keys: [...keys, key], value: child });
  }
  return undefined;
}

/** A path in `data` that a path which leads nowhere may stand for. */
export function suggestKey(data: Value, path: string): string | undefined {
  const { keys, value, rest } = followPath(data, path);
  const [missing = "", ...below] = rest;
  const near = isMap(value) ? closest(missing, Array.from(value.keys(), pythonStr)) : undefined;
  const respellings = [
    path.replace(/[./]/g, ":"),
    path.replace(/^(?:pillars?|parameters)[:.]/, ""),
    ...(near === undefined ? [] : [joinPath([...keys, near, ...below]), joinPath([...keys, near])]),
  ];
  return respellings.find((other) => findKey(data, other) !== undefined) ?? pathEndingIn(data, splitPath(path));
}

function helpFor(data: Value, path: string): string | undefined {
  const meant = suggestKey(data, path);
  if (meant !== undefined) return `did you mean "${meant}"?`;
  const { keys, value } = followPath(data, path);
  if (isList(value)) return `"${joinPath(keys)}" is a list of ${value.length}, whose entries are numbered from 0`;
  if (!isMap(value)) return `"${joinPath(keys)}" is ${describeType(value)}, and has no keys`;
  return path.includes(".") && keys.length === 0 ? 'the parts of a key are joined by ":"' : undefined;
}

export function keyNotFound(data: Value, path: string, id: string): Diagnostic {
  const { keys, rest } = followPath(data, path);
  const message = `${id || "the result"} has no key "${joinPath([...keys, ...rest.slice(0, 1)])}"`;
  return diagnostic("error", "key-not-found", message, [], helpFor(data, path));
}

/** Throws a `TreeError` where there is no such key. */
export function requireKey(data: Value, path: string, id: string): KeyMatch {
  const match = findKey(data, path);
  if (match === undefined) throw new TreeError([keyNotFound(data, path, id)]);
  return match;
}
