import { isList, isScalar, type Key, type Value, type ValueMap } from "../base/values/value.js";
import type { Statement } from "../model/trace.js";
import type { WatchedMerge } from "../model/tracing.js";
import { type Collection, type MergeHistory, positionOfWrite, type Write } from "./history.js";

/** A key of the pillar, or an entry of a list in it. */
interface MergedEntry {
  readonly holder: Collection;
  readonly key: Key;
  readonly value: Value;
}

function statementOf(write: Write): Statement<Value> {
  return { position: positionOfWrite(write) ?? null, written: write.value, tag: null };
}

/** The merge that gave `pillar`, as `history` watched it. */
export function watchedMerge(pillar: ValueMap, history: MergeHistory): WatchedMerge<MergedEntry> {
  return {
    childrenOf: (entry) => {
      const holder = entry === undefined ? pillar : entry.value;
      if (isScalar(holder)) return new Map();
      return new Map([...holder.entries()].map(([key, value]) => [key, { holder, key, value }]));
    },
    valueAt: ({ value }) => value,
    historyOf: ({ holder, key }, kind) => {
      const write = history.writeOf(holder, key);
      if (kind === "container" && write.overrides.length === 0) return undefined;
      return { setBy: statementOf(write), hops: [], overrides: write.overrides.map(statementOf) };
    },
    droppedFrom: ({ value }) =>
      (isList(value) ? history.repeatsIn(value) : []).map(({ entry, earlier }) => ({
        reason: "repeat",
        entry: statementOf(entry),
        because: statementOf(earlier),
      })),
  };
}
