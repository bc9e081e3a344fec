/** A read that finds nothing in the pillar, and the key that it may have meant. */

import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { closest } from "../base/diagnostics/suggest.js";
import { childAt, joinPath } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import { describeType, isList, isMap, type Key, type Value, type ValueMap } from "../base/values/value.js";

/** Where a path leaves the pillar. */
export interface Miss {
  /** The part of the path that the pillar has, and what it holds there. */
  readonly parentPath: readonly Key[];
  readonly parent: Value;
  /** The first key that it lacks. */
  readonly key: Key;
}

/** Undefined if the pillar has the whole path. */
export function missIn(pillar: ValueMap, path: readonly Key[]): Miss | undefined {
  let parent: Value = pillar;
  for (const [depth, key] of path.entries()) {
    const child: Value | undefined =
      isMap(parent) && parent.has(key) ? parent.get(key) : childAt(parent, pythonStr(key));
    if (child === undefined) return { parentPath: path.slice(0, depth), parent, key };
    parent = child;
  }
  return undefined;
}

/** A key that was built from a secret is not among them, so no suggestion can show one. */
export function siblingsOf({ parent }: Miss): string[] {
  return isMap(parent) ? [...parent.keys()].filter((key) => typeof key === "string") : [];
}

export function setHere(position: Position | undefined, path: readonly Key[]): Position[] {
  return position === undefined ? [] : [{ ...position, label: `"${joinPath(path)}" is set here` }];
}

/** The error for a read that fails. `otherHelp` stands where no key is near. */
export function keyNotFound(
  minion: { readonly pillar: ValueMap; whereSet(path: readonly Key[]): Position | undefined },
  path: readonly Key[],
  positions: readonly Position[],
  otherHelp?: string,
): Diagnostic {
  const miss = missIn(minion.pillar, path);
  const near = miss && closest(pythonStr(miss.key), siblingsOf(miss));
  const message = `the pillar has no key "${joinPath(path)}"`;
  if (miss !== undefined && !isMap(miss.parent)) {
    const all = [...positions, ...setHere(minion.whereSet(miss.parentPath), miss.parentPath)];
    const help = `"${joinPath(miss.parentPath)}" is ${describeType(miss.parent)}, where a map is expected`;
    if (!isList(miss.parent) || !/^-?\d+$/.test(pythonStr(miss.key)))
      return diagnostic("error", "pillar-key-not-found", message, all, help);
  }
  if (miss === undefined || near === undefined)
    return diagnostic("error", "pillar-key-not-found", message, positions, otherHelp);
  const nearPath = [...miss.parentPath, near];
  const all = [...positions, ...setHere(minion.whereSet(nearPath), nearPath)];
  return diagnostic("error", "pillar-key-not-found", message, all, `did you mean "${joinPath(nearPath)}"?`);
}
