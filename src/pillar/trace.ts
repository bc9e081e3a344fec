import type { SecretKeys } from "../base/values/opacity.js";
import { isList, isScalar, type Key, type Value, type ValueMap } from "../base/values/value.js";
import type { Statement } from "../model/trace.js";
import type { WatchedMerge } from "../model/tracing.js";
import { type Collection, type MergeHistory, positionOfWrite, type Write } from "./history.js";

/** A key of the pillar, or an entry of a list in it. */
export interface MergedEntry {
  readonly holder: Collection;
  readonly key: Key;
  readonly value: Value;
}

/** The merge that gave `pillar`, as `history` watched it. */
export function watchedMerge(
  pillar: ValueMap,
  history: MergeHistory,
  secretKeys: SecretKeys,
): WatchedMerge<MergedEntry> {
  const children = new Map<Collection, ReadonlyMap<Key, MergedEntry>>();
  const statementOf = (write: Write): Statement<Value> => ({
    position: positionOfWrite(write) ?? null,
    written: secretKeys.hideInValue(write.value),
    tag: null,
  });
  return {
    childrenOf: (entry) => {
      const holder = entry === undefined ? pillar : entry.value;
      if (isScalar(holder)) return new Map();
      const known =
        children.get(holder) ?? new Map([...holder.entries()].map(([key, value]) => [key, { holder, key, value }]));
      children.set(holder, known);
      return known;
    },
    valueAt: ({ value }) => secretKeys.hideInValue(value),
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
