import type { Position } from "../base/diagnostics/diagnostic.js";
import { keyIn } from "../base/values/keys.js";
import { isList, isScalar, type Key, type Value, type ValueList, type ValueMap } from "../base/values/value.js";
import { positionOf } from "../yaml/places.js";

export type Collection = ValueMap | ValueList;

/** One key of a dictionary, or one entry of a list, as a file wrote it. */
export interface Write {
  readonly holder: Collection;
  readonly key: Key;
  readonly value: Value;
  /** The writes that this one replaced, the latest first. */
  readonly overrides: readonly Write[];
}

/** A list entry that was not added, because the earlier list has it. */
export interface Repeat {
  readonly entry: Write;
  readonly earlier: Write;
}

export interface ListReplacement {
  readonly earlier: Write;
  readonly later: Write;
}

/** What is known of a collection that a merge made. */
interface Lineage {
  /** The parsed collection that it started as. */
  readonly original: Collection;
  /** The keys that have changed since. */
  readonly writes: Map<Key, Write>;
  readonly repeats: Repeat[];
}

export function positionOfWrite({ holder, key, value }: Write): Position | undefined {
  return positionOf(holder, key, isScalar(value) ? "value" : "key");
}

function isSameWrite(one: Write, other: Write): boolean {
  return one.holder === other.holder && one.key === other.key;
}

/** Salt merges most files twice, and a line that overrides itself is no news. */
function overriding(write: Write, lost: readonly Write[]): Write {
  const overrides: Write[] = [];
  for (const other of [...write.overrides, ...lost]) {
    if (![write, ...overrides].some((known) => isSameWrite(known, other))) overrides.push(other);
  }
  return { ...write, overrides };
}

/** Watches one minion's merges, to say afterwards which line set each value. It decides nothing. */
export class MergeHistory {
  readonly replacedLists: ListReplacement[] = [];
  private readonly lineages = new Map<Collection, Lineage>();

  writeOf(collection: Collection, key: Key): Write {
    const lineage = this.lineages.get(collection);
    const changed = lineage?.writes.get(key);
    if (changed !== undefined) return changed;
    const holder = lineage?.original ?? collection;
    const value = isList(holder) ? holder[Number(key)] : holder.get(key);
    return { holder, key, value: value ?? null, overrides: [] };
  }

  /** The write of the last key of a path. It is undefined if the path leads nowhere. */
  writeAt(root: Value, [first = null, ...rest]: readonly Key[]): Write | undefined {
    if (isScalar(root)) return undefined;
    const key = isList(root) ? Number(first) : keyIn(root, first);
    const child = isList(root) ? root[Number(key)] : root.get(key);
    if (child === undefined) return undefined;
    return rest.length === 0 ? this.writeOf(root, key) : this.writeAt(child, rest);
  }

  repeatsIn(list: ValueList): readonly Repeat[] {
    return this.lineages.get(list)?.repeats ?? [];
  }

  copied(from: Collection, to: Collection): void {
    const { original = from, writes, repeats = [] } = this.lineages.get(from) ?? {};
    this.lineages.set(to, { original, writes: new Map(writes), repeats: [...repeats] });
  }

  /** Call it before `into` takes the value. */
  setting(into: ValueMap, key: Key, write: Write): void {
    const earlier = into.has(key) ? this.writeOf(into, key) : undefined;
    if (earlier !== undefined && isList(earlier.value) && isList(write.value)) {
      this.replacedLists.push({ earlier, later: write });
    }
    const lost = earlier === undefined ? [] : [earlier, ...earlier.overrides];
    this.lineageOf(into).writes.set(key, lost.length === 0 ? write : overriding(write, lost));
  }

  /** A merged collection stays with the line that began it, and adds what the later one had overridden. */
  merging(into: ValueMap, key: Key, later: Write): void {
    if (later.overrides.length === 0) return;
    this.lineageOf(into).writes.set(key, overriding(this.writeOf(into, key), later.overrides));
  }

  /** Call it before `into` takes the entry. */
  appending(into: ValueList, entry: Write): void {
    this.lineageOf(into).writes.set(into.length, entry);
  }

  skipping(into: ValueList, entry: Write, earlierIndex: number): void {
    const earlier = this.writeOf(into, earlierIndex);
    const { repeats } = this.lineageOf(into);
    const isKnown = isSameWrite(entry, earlier) || repeats.some((repeat) => isSameWrite(repeat.entry, entry));
    if (!isKnown) repeats.push({ entry, earlier });
  }

  private lineageOf(collection: Collection): Lineage {
    const lineage = this.lineages.get(collection) ?? { original: collection, writes: new Map(), repeats: [] };
    this.lineages.set(collection, lineage);
    return lineage;
  }
}
