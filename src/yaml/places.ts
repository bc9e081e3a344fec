import type { Position } from "../diagnostics/diagnostic.js";
import type { Source } from "../diagnostics/source.js";
import type { Key } from "../values/value.js";

/** Where a map's or a list's entries were written: for each in turn, the offset of its key, then of its value. */
export interface Places {
  readonly source: Source;
  readonly offsets: readonly number[];
}

export type Container = ReadonlyMap<Key, unknown> | readonly unknown[];

// Beside the values and not on them, so that a subtree with no reference in it is a finished value as parsed.
const places = new WeakMap<Container, Places>();
const keyOrders = new WeakMap<Container, Map<Key, number>>();

export function setPlaces(container: Container, where: Places): void {
  places.set(container, where);
}

export function placesOf(container: Container): Places | undefined {
  return places.get(container);
}

/** Where the entry under a map's key, or at a list's index, was written. Undefined for a container from no file. */
export function positionOf(container: Container, key: Key, part: "key" | "value" = "key"): Position | undefined {
  const where = places.get(container);
  const offset = where?.offsets[2 * indexOf(container, key) + (part === "key" ? 0 : 1)];
  return offset === undefined ? undefined : where?.source.position(offset);
}

export function indexOf(container: Container, key: Key): number {
  if (!(container instanceof Map)) return Number(key);
  let order = keyOrders.get(container);
  if (order === undefined) {
    order = new Map(Array.from(container.keys(), (name, index) => [name, index]));
    keyOrders.set(container, order);
  }
  return order.get(key) ?? -1;
}
