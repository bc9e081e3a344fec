/** Values together with the places where they were written. A position is worked out only if a fault needs it. */

import type { Position } from "../base/diagnostics/diagnostic.js";
import { pythonStr } from "../base/values/python.js";
import {
  isList,
  isScalar,
  type Key,
  Opaque,
  revealed,
  type Value,
  type ValueList,
  type ValueMap,
} from "../base/values/value.js";
import { positionsOf } from "../pillar/sls-file.js";
import { placesOf, setPlaces } from "../yaml/places.js";

export interface Written<Content extends Value = Value> {
  readonly value: Content;
  positions(): Position[];
}

/** `value`, placed at the key `key` of a map, or at that index of a list. */
export function writtenAt<Content extends Value>(
  holder: ValueMap | ValueList,
  key: Key,
  value: Content,
): Written<Content> {
  return { value, positions: () => positionsOf(holder, key) };
}

export function itemsOf(list: ValueList): Written[] {
  return list.map((item, index) => writtenAt(list, index, item));
}

/** The real text of a string, even of a secret one. */
export function textOf(value: Value | undefined): string | undefined {
  const real = revealed(value);
  return typeof real === "string" ? real : undefined;
}

/** A name as a message gives it. One that was built from a secret reads "(hidden)". */
export function quoted(name: Value): string {
  return `"${pythonStr(name)}"`;
}

export function labelled(positions: readonly Position[], label: string): Position[] {
  return positions.map((position) => ({ ...position, label }));
}

/** A copy in which each of these keys is marked as a secret. An ID or the name of a variable can be built from one. */
export function withSecretKeys(value: Value, secretKeys: readonly Key[]): Value {
  if (isScalar(value)) return value;
  const marked = (key: Key): Key =>
    secretKeys.includes(key) && !(key instanceof Opaque) ? new Opaque("secret", key) : key;
  const copy = isList(value)
    ? value.map((item) => withSecretKeys(item, secretKeys))
    : new Map(Array.from(value, ([key, item]) => [marked(key), withSecretKeys(item, secretKeys)]));
  const places = placesOf(value);
  if (places !== undefined) setPlaces(copy, places);
  return copy;
}
