/** What other parts need in order to stand beside Salt's own pillar. */

import type { ValueMap } from "../base/values/value.js";
import type { Settings } from "../model/settings.js";
import type { Tree } from "../model/tree.js";
import { type MergeRules, SaltMerger } from "./merge.js";
import { isPillarSettings } from "./settings.js";
import { PillarTree } from "./tree.js";

const SALTS_DEFAULT: MergeRules = { strategy: "recurse", mergesLists: false };

/**
 * What a minion gets once Salt has merged an external pillar over its own. `settings` are those of the plain pillar;
 * without them, Salt's defaults hold.
 */
export function mergeWithHost(settings: Settings | undefined, host: ValueMap, external: ValueMap): ValueMap {
  const rules = settings !== undefined && isPillarSettings(settings) ? settings.merging : SALTS_DEFAULT;
  return new SaltMerger(rules).merge(new Map(host), external);
}

/** The master options under which Salt compiles what this tree gives. Undefined for a tree of classes. */
export function saltOptions({ tree }: { readonly tree: Tree }): ValueMap | undefined {
  if (!(tree instanceof PillarTree)) return undefined;
  const environments = tree.roots.environments();
  return new Map(tree.settings.written)
    .set("pillar_roots", tree.roots.absolute(environments))
    .set("pillarenv", environments.pillarenv ?? null)
    .set("saltenv", environments.saltenv);
}
