import type { Diagnostic } from "../../../base/diagnostics/diagnostic.js";
import { fingerprint } from "../../../base/values/equality.js";
import { keyIn } from "../../../base/values/keys.js";
import { joinPath } from "../../../base/values/path.js";
import { isMap, type Key, type Value, type ValueMap } from "../../../base/values/value.js";
import { Comparer } from "../../../reports/diff/compare.js";
import type { Hider } from "../../../reports/hiding/hider.js";
import type { Fleet } from "../../../workspace/fleet.js";
import type { ResolvedNode } from "../../../workspace/node.js";

/** What Salt gives one node. */
export type Outcome = { readonly pillar: ValueMap } | { readonly error: string };

/** The other side of a comparison. */
export interface Baseline {
  /** Undefined where no Salt was run. */
  readonly saltVersion: string | undefined;
  /** Called once for each node, in the fleet's order. */
  next(id: string): Promise<Outcome>;
  /** What to compare with `theirs`. */
  ours(node: ResolvedNode, theirs: ValueMap): ValueMap;
}

/** One change, with every node that it hits. A side that lacks the key is undefined. */
export interface Difference {
  readonly key: string;
  readonly salt: Value | undefined;
  readonly pillarclass: Value | undefined;
  readonly nodes: string[];
}

/** A node that one side, or both, cannot resolve. */
export interface Failure {
  readonly node: string;
  readonly salt: string | undefined;
  readonly pillarclass: readonly Diagnostic[] | undefined;
}

export interface Comparison {
  readonly saltVersion: string | undefined;
  readonly same: number;
  readonly total: number;
  readonly differences: readonly Difference[];
  readonly failures: readonly Failure[];
}

interface Sides {
  readonly keys: readonly Key[];
  readonly salt: Value | undefined;
  readonly pillarclass: Value | undefined;
}

/** Follows a path for as long as both sides are maps, so that a list is shown whole. */
function sidesAt(path: readonly Value[], theirs: ValueMap, ours: ValueMap): Sides {
  const keys: Key[] = [];
  let salt: Value | undefined = theirs;
  let pillarclass: Value | undefined = ours;
  for (const key of path as readonly Key[]) {
    if (!isMap(salt) || !isMap(pillarclass)) break;
    salt = salt.get(keyIn(salt, key));
    pillarclass = pillarclass.get(keyIn(pillarclass, key));
    keys.push(key);
  }
  return { keys, salt, pillarclass };
}

/** Throws a `TreeError` if Salt cannot be run. */
export async function compareFleet(fleet: Fleet, baseline: Baseline, hider: Hider): Promise<Comparison> {
  const differences = new Map<string, Difference>();
  const failures: Failure[] = [];
  let same = 0;
  for (const attempt of fleet.attempts()) {
    const { id, node, diagnostics } = attempt;
    const outcome = await baseline.next(id);
    const nodeHider = hider.node(attempt);
    if (node === undefined || "error" in outcome) {
      const salt = "error" in outcome ? nodeHider.lines(outcome.error.split("\n")).join("\n") : undefined;
      failures.push({
        node: id,
        salt,
        pillarclass: node === undefined ? diagnostics.map((each) => hider.diagnostic(each)) : undefined,
      });
      continue;
    }
    const ours = baseline.ours(node, outcome.pillar);
    const changes = new Comparer().changesIn("pillars", outcome.pillar, ours);
    if (changes.length === 0) same++;
    else nodeHider.learn(outcome.pillar);
    for (const { path } of changes) {
      const { keys, ...sides } = sidesAt(path, outcome.pillar, ours);
      const shown = (side: Value | undefined): Value | undefined =>
        side === undefined ? side : nodeHider.value(side, keys);
      const [key, salt, pillarclass] = [joinPath(keys), shown(sides.salt), shown(sides.pillarclass)];
      const identity = fingerprint([key, ...[salt, pillarclass].map((side) => (side === undefined ? [] : [side]))]);
      const difference = differences.get(identity) ?? { key, salt, pillarclass, nodes: [] };
      if (difference.nodes.at(-1) !== id) difference.nodes.push(id);
      differences.set(identity, difference);
    }
  }
  const widestFirst = [...differences.values()].sort((left, right) => right.nodes.length - left.nodes.length);
  return { saltVersion: baseline.saltVersion, same, total: fleet.ids.length, differences: widestFirst, failures };
}
