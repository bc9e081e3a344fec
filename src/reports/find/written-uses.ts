/** Where one file's own data sets a key, or refers to it. */

import type { Position } from "../../base/diagnostics/diagnostic.js";
import { splitPath } from "../../base/values/path.js";
import { isScalar, type Key } from "../../base/values/value.js";
import {
  entriesOf,
  Interpolation,
  itemsOf,
  Marked,
  PendingList,
  PendingMap,
  PgpText,
  Query,
  Reference,
  RepeatedKey,
  type Unresolved,
} from "../../classes/document/unresolved.js";
import type { WrittenMap } from "../../model/hierarchy.js";
import { type Container, positionOf } from "../../yaml/places.js";
import { writtenKey } from "../hiding/held-secrets.js";
import type { KeyPattern } from "../key-pattern.js";

/** One place in a file that has to do with a key. */
export interface WrittenUse {
  readonly kind: "sets" | "refers" | "reads" | "includes";
  /** The key as far as that place names it, with `*` for what is computed. */
  readonly path: readonly Key[];
  readonly position: Position;
}

/** Whether a value takes the place of whatever lay below its key, as a reference, a null or a `!replace` may. */
function coversKeysBelow(value: Unresolved): boolean {
  if (value instanceof Marked) {
    return value.effect === "replace" || value.effect === "remove" || coversKeysBelow(value.value);
  }
  return value === null || value instanceof Reference || value instanceof Query;
}

function containersOf(value: Unresolved): Container[] {
  if (value instanceof Marked) return containersOf(value.value);
  if (value instanceof RepeatedKey) return value.values.flatMap(containersOf);
  const container = entriesOf(value) ?? itemsOf(value);
  return container === undefined ? [] : [container];
}

/** The lines that set the key itself, and those that set a key above it in a way that decides what is below. */
export function settersIn(
  container: Container,
  pattern: KeyPattern,
  path: readonly Key[] = [],
  depth: number = 0,
): WrittenUse[] {
  const uses: WrittenUse[] = [];
  (container as ReadonlyMap<Key, Unresolved>).forEach((value, key) => {
    const next = pattern.depthAfter(depth, key);
    if (next === undefined) return;
    const keys = [...path, writtenKey(container, key)];
    const isLast = next === pattern.parts.length;
    const position = isLast || coversKeysBelow(value) ? positionOf(container, key) : undefined;
    if (position !== undefined) uses.push({ kind: "sets", path: keys, position });
    if (!isLast) for (const below of containersOf(value)) uses.push(...settersIn(below, pattern, keys, next));
  });
  return uses;
}

function partsOf(value: Unresolved): Iterable<Unresolved> {
  if (value instanceof Reference) return [...value.path, value.fallback ?? null];
  if (value instanceof Interpolation || value instanceof PgpText) return value.parts;
  if (value instanceof Query) return value.question.tests.map(({ against }) => against);
  if (value instanceof Marked) return [value.value, ...value.removals];
  if (value instanceof RepeatedKey) return value.values;
  if (value instanceof PendingMap) return value.entries.values();
  // Any other map or list is finished, and so holds no reference.
  return value instanceof PendingList ? value.items : [];
}

export function referencesIn(value: Unresolved): Reference[] {
  if (isScalar(value)) return [];
  const inside = [...partsOf(value)].flatMap(referencesIn);
  return value instanceof Reference ? [value, ...inside] : inside;
}

/** The references among some values that lead to the key, to one above it, or to one below it. */
export function referrersAmong(values: Iterable<unknown>, pattern: KeyPattern): WrittenUse[] {
  return [...(values as Iterable<Unresolved>)].flatMap(referencesIn).flatMap((reference): WrittenUse[] => {
    const path = splitPath(reference.path.map((part) => (typeof part === "string" ? part : "*")).join(""));
    return pattern.overlaps(path) ? [{ kind: "refers", path, position: reference.position() }] : [];
  });
}

export function usesIn(
  pillars: WrittenMap | undefined,
  exports: WrittenMap | undefined,
  pattern: KeyPattern,
): WrittenUse[] {
  const values = [...(pillars?.values() ?? []), ...(exports?.values() ?? [])];
  return [...(pillars === undefined ? [] : settersIn(pillars, pattern)), ...referrersAmong(values, pattern)];
}
