/** A node of a class tree, beside the pillar that Salt compiled before it. */

import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import type { Findings } from "../base/diagnostics/findings.js";
import { equal } from "../base/values/equality.js";
import { keyIn } from "../base/values/keys.js";
import { joinPath, splitPath, valueAt } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import { isList, isMap, type Key, type Value, type ValueMap } from "../base/values/value.js";
import type { Exported } from "../model/exports.js";
import type { Hierarchy } from "../model/hierarchy.js";
import type { Mention, NodeContent, Resolution, Trace } from "../model/resolution.js";
import type { Origin } from "../model/trace.js";
import { positionOf } from "../yaml/places.js";
import type { HostPillar } from "./host-pillar.js";

interface Overlap {
  readonly path: readonly Key[];
  /** The host's map that holds the last key. */
  readonly holder: ValueMap;
}

/** The keys that both set, other than maps that merge. */
function* overlaps(host: ValueMap, ours: ValueMap, path: readonly Key[] = []): Generator<Overlap> {
  for (const [key, theirs] of host) {
    const own = ours.get(keyIn(ours, key));
    if (isMap(theirs) && isMap(own)) yield* overlaps(theirs, own, [...path, key]);
    else if (own !== undefined) yield { path: [...path, key], holder: host };
  }
}

export function lineThatSet(resolution: Resolution | undefined, path: readonly Key[]): Position | undefined {
  const key = joinPath(path);
  const { origins = [] } = resolution?.trace(path.map(pythonStr)) ?? {};
  const origin = origins.find((each) => each.key === key) ?? origins[0];
  return origin?.setBy.position ?? undefined;
}

/** An origin's key in the merged pillar. Salt may have put the host's entries before it in a list. */
function keyInMerged({ key }: Origin<Value>, ours: ValueMap, merged: ValueMap): string {
  const segments = splitPath(key);
  const index = segments.findIndex((_, length) => isList(valueAt(ours, segments.slice(0, length))));
  const list = index < 0 ? undefined : valueAt(merged, segments.slice(0, index));
  const entry = valueAt(ours, segments.slice(0, index + 1)) ?? null;
  if (!isList(list) || equal(list[Number(segments[index])] ?? null, entry)) return key;
  segments[index] = String(list.findIndex((each) => equal(each, entry)));
  return segments.join(":");
}

export class BesideHostPillar implements Resolution {
  readonly hierarchy: Hierarchy | undefined;
  private pillars: { readonly ours: ValueMap; readonly merged: ValueMap } | undefined;

  /** With `merge`, the node's pillars are what the minion gets in the end. */
  constructor(
    private readonly ours: Resolution,
    private readonly hostPillar: HostPillar,
    private readonly findings: Findings,
    private readonly merge: ((ours: ValueMap) => ValueMap) | undefined,
  ) {
    const { hierarchy } = ours;
    const gaps = hostPillar.resolution?.hierarchy?.gaps ?? [];
    this.hierarchy = hierarchy && {
      ...hierarchy,
      gaps: [...gaps, ...hierarchy.gaps],
      mayReadMore: hierarchy.mayReadMore || hostPillar.resolution?.hierarchy?.mayReadMore === true,
      hostPillar: hostPillar.resolution?.hierarchy,
    };
  }

  get diagnostics(): readonly Diagnostic[] {
    return this.findings.all();
  }

  get mentions(): readonly Mention[] {
    return this.ours.mentions;
  }

  get environmentSetters(): Resolution["environmentSetters"] {
    return this.ours.environmentSetters;
  }

  queryEnvironment(): string | undefined {
    return this.ours.queryEnvironment?.();
  }

  exportAt(path: string): Exported {
    return this.ours.exportAt?.(path) ?? { errors: [] };
  }

  finish(): NodeContent | undefined {
    const content = this.ours.finish();
    if (content === undefined) return undefined;
    if (this.findings.wants("pillar-overlap", "note")) this.noteOverlaps(content.pillars);
    if (this.findings.failed) return undefined;
    if (this.merge === undefined) return content;
    this.pillars = { ours: content.pillars, merged: this.merge(content.pillars) };
    return { ...content, pillars: this.pillars.merged };
  }

  trace(segments: readonly string[]): Trace {
    if (this.pillars === undefined) return this.ours.trace(segments);
    const { ours, merged } = this.pillars;
    // An index into a joined list means another entry in ours, so whole lists are traced, and then narrowed.
    const listAt = segments.findIndex((_, length) => isList(valueAt(merged, segments.slice(0, length))));
    const traced = listAt < 0 ? segments : segments.slice(0, listAt);
    const own = this.ours.trace(traced);
    const theirs = this.hostPillar.resolution?.trace(traced) ?? { origins: [], dropped: [] };
    const survives = ({ key, kind, value }: Origin<Value>): boolean => {
      const final = valueAt(merged, splitPath(key));
      return kind !== "leaf" || (final !== undefined && equal(final, value));
    };
    const byKey = new Map(theirs.origins.map((origin) => [origin.key, origin]));
    const origins = new Map([...byKey].filter(([, origin]) => survives(origin)));
    for (const origin of own.origins) {
      const key = keyInMerged(origin, ours, merged);
      // Ours loses under `ext_pillar_first`, and to a later ext_pillar, which has no line to name.
      const [won, lost] = survives({ ...origin, key }) ? [origin, byKey.get(key)] : [origins.get(key), origin];
      if (won === undefined) continue;
      const overrides = lost === undefined ? won.overrides : [...won.overrides, lost.setBy, ...lost.overrides];
      origins.set(key, { ...won, key, overrides });
    }
    const wanted = `${segments.join(":")}:`;
    const isWanted = ({ key }: Origin<Value>): boolean =>
      listAt < 0 || `${key}:`.startsWith(wanted) || wanted.startsWith(`${key}:`);
    return { origins: [...origins.values()].filter(isWanted), dropped: [...theirs.dropped, ...own.dropped] };
  }

  private noteOverlaps(pillars: ValueMap): void {
    for (const { path, holder } of overlaps(this.hostPillar.pillars, pillars)) {
      const own = lineThatSet(this.ours, path);
      const theirs = lineThatSet(this.hostPillar.resolution, path) ?? positionOf(holder, path.at(-1) ?? null);
      const positions = [
        own ?? [],
        theirs === undefined ? [] : { ...theirs, label: "Salt's pillar sets it here" },
      ].flat();
      const message = `"${joinPath(path)}" is set by both the tree and Salt's own pillar`;
      const help = "Salt lays the tree's value over its own; keep it in one place";
      this.findings.add(diagnostic("note", "pillar-overlap", message, positions, help), []);
    }
  }
}
