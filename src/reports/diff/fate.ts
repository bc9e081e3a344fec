/** Decides what has become of one node. Its pillar and its states are judged apart, by the same rules. */

import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import type { Highstate } from "../../states/highstate.js";
import type { Attempt } from "../../workspace/request.js";
import type { Fate } from "./difference.js";

/** How well a node's pillar, or its states, could be worked out on one side. */
export interface Health {
  readonly isBroken: boolean;
  readonly diagnostics: readonly Diagnostic[];
  readonly gaps: readonly Diagnostic[];
}

export interface Judgement {
  /** It is undefined for a node that is unchanged. */
  readonly fate: Fate | undefined;
  /** What the reviewer should know of. */
  readonly diagnostics: readonly Diagnostic[];
}

export const UNCHANGED: Judgement = { fate: undefined, diagnostics: [] };

const RISING: readonly (Fate | undefined)[] = [undefined, "changed", "added", "mended", "notCompared", "broken"];

export function isAbsent({ diagnostics }: Attempt): boolean {
  return diagnostics[0]?.code === "node-not-found";
}

/** It is undefined where there is no such node. */
export function healthOf(attempt: Attempt): Health | undefined {
  const { node, diagnostics, resolution } = attempt;
  if (isAbsent(attempt)) return undefined;
  return { isBroken: node === undefined, diagnostics, gaps: (node && resolution?.hierarchy?.gaps) ?? [] };
}

/** What is unknown of the pillar is unknown to the states too. */
export function healthOfStates({ resolution }: Attempt, { diagnostics, gaps }: Highstate): Health {
  return { isBroken: diagnostics.some(isError), diagnostics, gaps: [...(resolution?.hierarchy?.gaps ?? []), ...gaps] };
}

/** Lines move, so they do not count. */
function gist({ code, message, positions }: Diagnostic): string {
  return `${code} ${message} ${positions[0]?.file}`;
}

function areAlike(some: readonly Diagnostic[], others: readonly Diagnostic[]): boolean {
  return some.map(gist).join() === others.map(gist).join();
}

/**
 * `old` is undefined for a node that is new. `listChanges` is called only where the sides can be compared, and gives
 * whether it found any.
 */
export function judge(
  old: Health | undefined,
  now: Health,
  mayReadEdit: () => boolean,
  listChanges: () => boolean,
): Judgement {
  const known = new Set(old?.diagnostics.map(gist));
  const diagnostics = now.diagnostics.filter((each) => isError(each) || !known.has(gist(each)));
  if (now.isBroken) {
    if (!old?.isBroken) return { fate: "broken", diagnostics };
    return areAlike(old.diagnostics, now.diagnostics) && !mayReadEdit()
      ? UNCHANGED
      : { fate: "notCompared", diagnostics };
  }
  const oldGaps = old?.gaps ?? [];
  // Where the sides lack different parts, a key would seem to come or go that does neither.
  const lackAlike = areAlike(oldGaps, now.gaps);
  const hasChanges = old?.isBroken === false && lackAlike && listChanges();
  const gaps = now.gaps.length > 0 ? now.gaps : oldGaps;
  if (gaps.length > 0 && (hasChanges || !lackAlike || mayReadEdit())) {
    return { fate: "notCompared", diagnostics: [...diagnostics, ...gaps] };
  }
  return {
    fate: old === undefined ? "added" : old.isBroken ? "mended" : hasChanges ? "changed" : undefined,
    diagnostics,
  };
}

/** The fate of a node whose pillar has the one, and whose states have the other. */
export function graver(ofPillar: Fate | undefined, ofStates: Fate | undefined): Fate | undefined {
  return RISING.indexOf(ofStates) > Math.max(0, RISING.indexOf(ofPillar)) ? ofStates : ofPillar;
}
