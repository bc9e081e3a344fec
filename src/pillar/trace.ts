import { joinPath, segmentIndex, segmentKey } from "../base/values/path.js";
import { isList, isScalar, type Key, type Value, type ValueMap } from "../base/values/value.js";
import type { Trace } from "../model/resolution.js";
import type { DroppedEntry, Origin, Statement } from "../model/trace.js";
import { type Collection, type History, positionOfWrite, type Write } from "./history.js";

function statementOf(write: Write): Statement<Value> {
  return { position: positionOfWrite(write) ?? null, written: write.value, tag: null };
}

/** A key of the pillar, or an entry of a list in it. */
interface Place {
  readonly holder: Collection;
  readonly path: readonly Key[];
  readonly key: Key;
  readonly value: Value;
}

function childrenOf(holder: Value, path: readonly Key[]): Place[] {
  if (isScalar(holder)) return [];
  return [...holder.entries()].map(([key, value]) => ({ holder, path: [...path, key], key, value }));
}

/** The places along a path, or none if it leads nowhere. */
function along(pillar: ValueMap, segments: readonly string[]): Place[] {
  const places: Place[] = [];
  for (const segment of segments) {
    const { value: holder = pillar, path = [] } = places.at(-1) ?? {};
    if (isScalar(holder)) return [];
    const key = isList(holder) ? (segmentIndex(segment) ?? -1) : segmentKey(holder, segment);
    const value = isList(holder) ? holder[Number(key)] : holder.get(key);
    if (value === undefined) return [];
    places.push({ holder, path: [...path, key], key, value });
  }
  return places;
}

/** Where the values at a path and below it came from, read off the merge that `history` watched. */
export function traceOf(pillar: ValueMap, history: History, segments: readonly string[]): Trace {
  const origins: Origin<Value>[] = [];
  const dropped: DroppedEntry<Value>[] = [];

  function traceOne({ holder, path, key, value }: Place): void {
    const write = history.writeOf(holder, key);
    const isLeaf = isScalar(value) || (isList(value) ? value.length : value.size) === 0;
    if (!isLeaf && write.overrides.length === 0) return;
    const overrides = write.overrides.map(statementOf);
    const kind = isLeaf ? "leaf" : "container";
    origins.push({ key: joinPath(path), kind, value, setBy: statementOf(write), hops: [], overrides });
  }

  function traceAll(place: Place): void {
    const { path, value } = place;
    traceOne(place);
    for (const child of childrenOf(value, path)) traceAll(child);
    for (const { entry, earlier } of isList(value) ? history.repeatsIn(value) : []) {
      dropped.push({ key: joinPath(path), reason: "repeat", entry: statementOf(entry), because: statementOf(earlier) });
    }
  }

  const [last, ...above] = along(pillar, segments).reverse();
  for (const place of segments.length === 0 ? childrenOf(pillar, []) : last ? [last] : []) traceAll(place);
  for (const place of above) traceOne(place);
  return { origins, dropped };
}
