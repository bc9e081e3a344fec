/** A request's way to a minion's states. It stands apart from `Request`, so that Salt's engine never loads the compiler. */

import type { Position } from "../base/diagnostics/diagnostic.js";
import type { Key, ValueMap } from "../base/values/value.js";
import { chainTo } from "../model/hierarchy.js";
import type { Tree } from "../model/tree.js";
import type { CompileOptions, Highstate } from "../states/highstate.js";
import type { StateMinion } from "../states/minion-view.js";
import { StateTree } from "../states/tree.js";
import { positionOf } from "../yaml/places.js";
import { type Attempt, nodeOf, type Request } from "./request.js";

const TREE_BYTES = 4000;

export interface MinionStateOptions extends CompileOptions {
  /** Takes the place of `Request.minionPillar`, for a caller that has marked more of it as secret. */
  readonly pillar?: ValueMap | undefined;
}

export function hasStates({ settings }: Request): boolean {
  return settings.fileRoots.size > 0;
}

/** Throws a `TreeError` for a fault in the settings. */
export function stateTreeOf({ tree, settings }: Request): StateTree {
  const kept = tree.cache.caches.shared<Tree, StateTree>("state trees");
  const { fileRoots: roots, stateOptions: options } = settings;
  return kept.get(tree) ?? kept.set(tree, new StateTree(tree.cache, { roots, options }), TREE_BYTES);
}

/** The key itself, in the file that sets its value. For a key that no file spells out, it is the value's line. */
export function whereKeyIs(request: Request, attempt: Attempt, path: readonly Key[]): Position | undefined {
  const value = request.whereSet(attempt, path);
  const { visits = [], hostPillar } = attempt.resolution?.hierarchy ?? {};
  let holder: unknown = [...visits, ...(hostPillar?.visits ?? [])].find(({ file }) => file === value?.file)?.pillars;
  for (const key of path.slice(0, -1)) holder = holder instanceof Map ? holder.get(key) : undefined;
  const key = path.at(-1) ?? null;
  return (holder instanceof Map && holder.has(key) ? positionOf(holder, key) : undefined) ?? value;
}

/** Each state of the node, with the last line that names it. */
function namedStates(attempt: Attempt): StateMinion["named"] {
  const mentions = new Map(attempt.resolution?.mentions.map((mention) => [mention.text, mention]));
  return nodeOf(attempt).states.map((name) => {
    const mention = mentions.get(name);
    return {
      name,
      positions: () => [...(mention?.name.positions() ?? [])],
      chain: mention ? chainTo(mention.visit) : [],
    };
  });
}

/** For an attempt that gave a node. The faults of its states are in the result, and are not thrown. */
export function highstateOf(request: Request, attempt: Attempt, options: MinionStateOptions = {}): Highstate {
  const { grains, opts, stateSalt: salt } = attempt.inputs;
  const minion: StateMinion = {
    id: attempt.id,
    grains,
    opts,
    salt,
    pillar: options.pillar ?? request.minionPillar(attempt),
    // An encrypted value is unknown, but its key is there.
    isPillarPartial: attempt.resolution?.hierarchy?.gaps.some(({ code }) => code !== "decrypt") ?? false,
    environment: nodeOf(attempt).environment,
    named: namedStates(attempt),
    whereSet: (path) => whereKeyIs(request, attempt, path),
  };
  return stateTreeOf(request).compile(minion, { ...options, mode: request.mode, strictness: request.settings });
}
