import type { Diagnostic } from "../../../base/diagnostics/diagnostic.js";
import { fingerprint } from "../../../base/values/equality.js";
import { keyIn } from "../../../base/values/keys.js";
import { joinPath } from "../../../base/values/path.js";
import { isMap, type Key, type Value, type ValueMap } from "../../../base/values/value.js";
import { Comparer } from "../../../reports/diff/compare.js";
import type { Hider } from "../../../reports/hiding/hider.js";
import type { Selector } from "../../../reports/selection.js";
import { hit } from "../../../reports/tally.js";
import type { Fleet } from "../../../workspace/fleet.js";
import type { ResolvedNode } from "../../../workspace/node.js";

/** What Salt gives one node. */
export type SaltOutcome = { readonly pillar: ValueMap } | { readonly error: string };

/** The other side of a comparison. */
export interface SaltSide {
  /** Undefined where no Salt was run. */
  readonly saltVersion: string | undefined;
  /** Called once for each node, in the fleet's order. */
  next(id: string): Promise<SaltOutcome>;
  /** What to compare with `theirs`. */
  ours(node: ResolvedNode, theirs: ValueMap): ValueMap;
}

/** One change, with every node that it hits. A side that lacks the key is undefined. */
export interface PillarDifference {
  readonly key: string;
  readonly salt: Value | undefined;
  readonly pillarclass: Value | undefined;
  readonly nodes: string[];
}

/** A node that one side, or both, cannot resolve. */
export interface FailingNode {
  readonly node: string;
  readonly salt: string | undefined;
  readonly pillarclass: readonly Diagnostic[] | undefined;
}

export interface SaltComparison {
  readonly saltVersion: string | undefined;
  readonly same: number;
  readonly total: number;
  readonly differences: readonly PillarDifference[];
  readonly failures: readonly FailingNode[];
}

interface ValuesAt {
  readonly keys: readonly Key[];
  readonly salt: Value | undefined;
  readonly pillarclass: Value | undefined;
}

/** Follows a path for as long as both sides are maps, so that a list is shown whole. */
function sidesAt(path: readonly Value[], theirs: ValueMap, ours: ValueMap): ValuesAt {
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
export async function compareFleet(
  fleet: Fleet,
  baseline: SaltSide,
  hider: Hider,
  selector: Selector,
): Promise<SaltComparison> {
  const differences = new Map<string, PillarDifference>();
  const failures: FailingNode[] = [];
  let [same, total] = [0, 0];
  for (const attempt of fleet.attempts()) {
    const { id, node, diagnostics } = attempt;
    const outcome = await baseline.next(id);
    if (!selector.admits(attempt)) continue;
    total++;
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
      hit(difference, id);
      differences.set(identity, difference);
    }
  }
  const widestFirst = [...differences.values()].sort((left, right) => right.nodes.length - left.nodes.length);
  return { saltVersion: baseline.saltVersion, same, total, differences: widestFirst, failures };
}
