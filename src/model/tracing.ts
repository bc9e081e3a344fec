/** Reads a trace off a merge that was watched. Each kind of tree merges by its own rules, and says here what happened. */

import { joinPath, segmentKey } from "../base/values/path.js";
import { isList, isScalar, type Key, type Value } from "../base/values/value.js";
import type { Trace } from "./resolution.js";
import type { DroppedEntry, Origin } from "./trace.js";

/** Which line set a value, and which lines it overrode. */
export type EntryHistory = Pick<Origin<Value>, "setBy" | "hops" | "overrides">;

/** An `Entry` stands for one key of the result, or for one entry of a list in it. */
export interface WatchedMerge<Entry> {
  /** The keys of a map, removed ones included, or the indexes of a list. With no entry, those of the whole result. */
  childrenOf(entry: Entry | undefined): ReadonlyMap<Key, Entry>;
  /** It is undefined for a key that was removed. */
  valueAt(entry: Entry): Value | undefined;
  /** For a `container`, the line that set it is the one that began it. One that only merged has no history. */
  historyOf(entry: Entry, kind: Origin<Value>["kind"]): EntryHistory | undefined;
  droppedFrom(entry: Entry): readonly Omit<DroppedEntry<Value>, "key">[];
}

/** The keys and entries along a path, as far as it exists. */
export function entriesAlong<Entry>(
  merge: Pick<WatchedMerge<Entry>, "childrenOf">,
  segments: readonly string[],
): { readonly key: Key; readonly entry: Entry }[] {
  const steps: { key: Key; entry: Entry }[] = [];
  for (const segment of segments) {
    const children = merge.childrenOf(steps.at(-1)?.entry);
    const key = segmentKey(children, segment);
    const entry = children.get(key);
    if (entry === undefined) break;
    steps.push({ key, entry });
  }
  return steps;
}

function kindOf(value: Value | undefined): Origin<Value>["kind"] {
  if (value === undefined) return "removed";
  return isScalar(value) || (isList(value) ? value.length : value.size) === 0 ? "leaf" : "container";
}

/** All that is under a path, and then the keys that lead to it, the nearest first. With no segments, every key. */
export function traceOf<Entry>(
  merge: WatchedMerge<Entry>,
  segments: readonly string[],
  keyText: (path: readonly Key[]) => string = joinPath,
): Trace {
  const origins: Origin<Value>[] = [];
  const dropped: DroppedEntry<Value>[] = [];

  function traceOne(path: readonly Key[], entry: Entry): void {
    const value = merge.valueAt(entry);
    const kind = kindOf(value);
    const history = merge.historyOf(entry, kind);
    if (history !== undefined) origins.push({ key: keyText(path), kind, value: value ?? null, ...history });
  }

  function traceAll(path: readonly Key[], entry: Entry | undefined): void {
    if (entry !== undefined) traceOne(path, entry);
    for (const [key, child] of merge.childrenOf(entry)) traceAll([...path, key], child);
    if (entry !== undefined) for (const each of merge.droppedFrom(entry)) dropped.push({ key: keyText(path), ...each });
  }

  const steps = entriesAlong(merge, segments);
  if (steps.length < segments.length) return { origins, dropped };
  const path = steps.map(({ key }) => key);
  traceAll(path, steps.pop()?.entry);
  for (let step = steps.pop(); step !== undefined; step = steps.pop())
    traceOne(path.slice(0, steps.length + 1), step.entry);
  return { origins, dropped };
}
