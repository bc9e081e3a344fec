/** What other parts need in order to stand beside Salt's own pillar. */

import { deepmergeCustom } from "deepmerge-ts";
import { keyIn } from "../base/values/keys.js";
import { EMPTY_MAP, type Key, type Value, type ValueList, type ValueMap } from "../base/values/value.js";
import type { Settings } from "../model/settings.js";
import type { Tree } from "../model/tree.js";
import { MasterOptions } from "./master-options.js";
import { entryFinder } from "./same-entry.js";
import { isPillarSettings, readMerging } from "./settings.js";
import { PillarTree } from "./tree.js";

/** To Python `1`, `1.0` and `true` are one key, and it keeps the spelling that it had first. */
function withKeysOf(earlier: ValueMap, later: ValueMap): ValueMap {
  return new Map<Key, Value>(Array.from(later, ([key, value]) => [keyIn(earlier, key), value]));
}

function joinLists(earlier: ValueList, later: ValueList): ValueList {
  const indexOf = entryFinder(earlier);
  return [...earlier, ...later.filter((entry) => indexOf(entry) < 0)];
}

/** Salt's `recurse`, for two finished pillars. merge.ts is for SLS files, whose aliases are still live. */
function recurse(earlier: ValueMap, later: ValueMap, mergesLists: boolean): ValueMap {
  const merge = deepmergeCustom({
    mergeArrays: mergesLists && ((lists) => (lists as readonly ValueList[]).reduce(joinLists)),
    mergeMaps: (maps, utils, meta) => {
      const [first = EMPTY_MAP, second = EMPTY_MAP] = maps as readonly ValueMap[];
      return utils.defaultMergeFunctions.mergeMaps([first, withKeysOf(first, second)], utils, meta);
    },
  });
  return merge(earlier, later) as ValueMap;
}

/**
 * What Salt makes of two finished pillars, such as its own and an ext_pillar's. The rules are those of a plain pillar's
 * settings, or else of the master that the settings know of, or else Salt's defaults. Throws a `TreeError`.
 */
export function mergeWithHost(settings: Settings | undefined, under: ValueMap, over: ValueMap): ValueMap {
  const isPlain = settings !== undefined && isPillarSettings(settings);
  const { strategy, mergesLists } = isPlain
    ? settings.merging
    : readMerging(new MasterOptions(EMPTY_MAP, settings?.master));
  return strategy === "overwrite" ? new Map([...under, ...withKeysOf(under, over)]) : recurse(under, over, mergesLists);
}

/** The master options under which Salt compiles what this tree gives. Undefined for a tree of classes. */
export function saltOptions({ tree }: { readonly tree: Tree }): ValueMap | undefined {
  if (!(tree instanceof PillarTree)) return undefined;
  const environments = tree.roots.environments();
  return new Map(tree.settings.options.all)
    .set("pillar_roots", tree.roots.absolute(environments))
    .set("pillarenv", environments.pillarenv ?? null)
    .set("saltenv", environments.saltenv ?? null);
}
