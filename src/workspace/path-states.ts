import type { FileCache } from "../sources/file-cache.js";
import { type Watched, WatchedFolder } from "../sources/watched.js";

/**
 * The files and folders that many results were made from, each as it was when it was last used. Ten thousand nodes
 * share most of their files, so a result keeps only the numbers of its paths, and each path is checked once for all.
 */
export class PathStates {
  private readonly fileNumbers = new Map<string, number>();
  private readonly folderNumbers = new Map<string, number>();
  private readonly paths: Watched<unknown>[] = [];
  private readonly states: unknown[] = [];

  constructor(private readonly cache: FileCache) {}

  get size(): number {
    return this.paths.length;
  }

  /** Runs `work`, and adds to `used` the number of each path that it looks at. */
  track<T>(used: Set<number>, work: () => T): T {
    const { reads } = this.cache;
    const outer = reads.onUse;
    const seen = new Set<Watched<unknown>>();
    reads.onUse = (watched) => {
      outer?.(watched);
      seen.add(watched);
    };
    try {
      return work();
    } finally {
      reads.onUse = outer;
      for (const watched of seen) used.add(this.numberOf(watched));
    }
  }

  /** The numbers of the paths that have changed since the last call. */
  takeChanges(): Set<number> {
    const changed = new Set<number>();
    this.paths.forEach((watched, number) => {
      const state = watched.current();
      if (state !== this.states[number]) changed.add(number);
      this.states[number] = state;
    });
    return changed;
  }

  private numberOf(watched: Watched<unknown>): number {
    const numbers = watched instanceof WatchedFolder ? this.folderNumbers : this.fileNumbers;
    let number = numbers.get(watched.path);
    if (number === undefined) {
      number = this.paths.push(watched) - 1;
      this.states.push(watched.current());
      numbers.set(watched.path, number);
    }
    return number;
  }
}
