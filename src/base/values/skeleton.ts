import type { Size } from "./size.js";
import type { Key, Value } from "./value.js";

/** What a writer made of a skeleton or a map, at one depth. */
export interface WrittenSkeleton<T> {
  readonly writer: object;
  readonly depth: number;
  readonly text: T;
}

/** A map with holes, which each node fills in its own way. What is around the holes is measured and encoded once. */
export class MapSkeleton {
  /** Of all but the holes' values. */
  size: Size | undefined;
  /** The text before, between and after the holes. Null where the writer needs to see the whole map. */
  written: WrittenSkeleton<readonly string[] | null> | undefined;

  constructor(
    /** What is under a hole's key does not count. */
    readonly entries: ReadonlyMap<Key, unknown>,
    /** In the order of `entries`. */
    readonly holes: readonly Key[],
  ) {}

  /** Calls `visit` for each entry in order, with no value for a hole. */
  forEach(visit: (key: Key, value: Value | undefined) => void): void {
    let hole = 0;
    this.entries.forEach((value, key) => {
      const isHole = key === this.holes[hole];
      if (isHole) hole++;
      visit(key, isHole ? undefined : (value as Value));
    });
  }
}

/** An ordinary map that remembers its skeleton. It carries its own size and text, which is far cheaper than a WeakMap. */
export class FilledMap extends Map<Key, Value> {
  measured: Size | undefined;
  written: WrittenSkeleton<string> | undefined;

  constructor(
    readonly skeleton: MapSkeleton,
    readonly fillings: readonly Value[],
  ) {
    super();
    let hole = 0;
    skeleton.forEach((key, value) => {
      this.set(key, value === undefined ? (fillings[hole++] ?? null) : value);
    });
  }
}
