import type { Position } from "../base/diagnostics/diagnostic.js";
import { lastAtOrBefore, type Source } from "../base/diagnostics/source.js";
import { Annotation } from "../base/values/annotation.js";
import type { Key } from "../base/values/value.js";

/** Where a map's or a list's entries were written: for each in turn, the offset of its key, then of its value. */
export interface Places {
  readonly source: Source;
  readonly offsets: readonly number[];
}

export type Container = ReadonlyMap<Key, unknown> | readonly unknown[];

/** Where each scalar, alias, `[ ]` and `{ }` of one text starts and ends, in the order of their starts. */
export class Extents {
  private readonly starts: number[] = [];
  private readonly ends: number[] = [];

  /** Gives a handle for `extend`. */
  add(start: number, end: number): number {
    this.starts.push(start);
    return this.ends.push(end) - 1;
  }

  /** For brackets, whose end is known only after all that they hold. */
  extend(handle: number, end: number): void {
    this.ends[handle] = end;
  }

  endOf(start: number): number | undefined {
    const index = lastAtOrBefore(this.starts, start);
    return this.starts[index] === start ? this.ends[index] : undefined;
  }
}

// Places are not part of a value, so a subtree with no reference in it is a finished value as parsed.
class Placed extends Annotation {
  #places: Places | undefined;

  static get(container: Container): Places | undefined {
    return #places in container ? container.#places : undefined;
  }

  static set(container: Container, places: Places): void {
    (#places in container ? container : new Placed(container)).#places = places;
  }
}

class KeyOrder extends Annotation {
  readonly #indexes = new Map<Key, number>();

  constructor(map: ReadonlyMap<Key, unknown>) {
    super(map);
    for (const key of map.keys()) this.#indexes.set(key, this.#indexes.size);
  }

  static of(map: ReadonlyMap<Key, unknown>): ReadonlyMap<Key, number> {
    return (#indexes in map ? map : new KeyOrder(map)).#indexes;
  }
}

class ReadSource extends Annotation {
  #extents: Extents | undefined;

  static get(source: Source): Extents | undefined {
    return #extents in source ? source.#extents : undefined;
  }

  static set(source: Source, extents: Extents): void {
    (#extents in source ? source : new ReadSource(source)).#extents = extents;
  }
}

export function setPlaces(container: Container, where: Places): void {
  Placed.set(container, where);
}

export function placesOf(container: Container): Places | undefined {
  return Placed.get(container);
}

export function setExtents(source: Source, extents: Extents): void {
  ReadSource.set(source, extents);
}

/**
 * The end of the scalar, the alias or the brackets that start at `offset`, in a source that has been read.
 * It is past the closing quote, or at the end of a block scalar's last line of text.
 */
export function endOf(source: Source, offset: number): number | undefined {
  return ReadSource.get(source)?.endOf(offset);
}

/** The whole of what starts at `offset`, or just that point where no end is known. */
export function rangeAt(source: Source, offset: number): Position {
  return source.position(offset, endOf(source, offset));
}

/** Where the entry under a map's key, or at a list's index, was written. Undefined for a container from no file. */
export function positionOf(container: Container, key: Key, part: "key" | "value" = "key"): Position | undefined {
  const where = placesOf(container);
  const offset = where?.offsets[2 * indexOf(container, key) + (part === "key" ? 0 : 1)];
  return where === undefined || offset === undefined ? undefined : rangeAt(where.source, offset);
}

export function indexOf(container: Container, key: Key): number {
  return container instanceof Map ? (KeyOrder.of(container).get(key) ?? -1) : Number(key);
}
