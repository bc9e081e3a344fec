import type { Definitions } from "../../../jinja/python/builtins.js";
import { changing, fillDict, newDict, setItem } from "../../../jinja/python/container-methods.js";
import { findItem } from "../../../jinja/python/members.js";
import { type Dict, NO_NAMED, type PyValue, truthy, unmarked } from "../../../jinja/python/objects.js";
import { asDict, toList } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import { deepCopy, mergedCopy, updateDict } from "../dict-update.js";
import { type CallScope, needsSalt } from "./scope.js";

function dictOrEmpty(value: PyValue, convertNone: PyValue): Dict {
  return value === null && truthy(convertNone) ? newDict() : asDict(value);
}

function defaultsMerge(
  _scope: CallScope,
  dest: PyValue,
  source: PyValue,
  mergeLists: PyValue = false,
  inPlace: PyValue = true,
  convertNone: PyValue = true,
): Dict {
  const changes = dictOrEmpty(source, convertNone);
  if (truthy(inPlace)) return updateDict(asDict(dest), changes, truthy(mergeLists));
  return mergedCopy(dictOrEmpty(dest, convertNone), changes, truthy(mergeLists));
}

/** Puts the defaults under each value of `dest`. */
function defaultsUpdate(
  _scope: CallScope,
  dest: PyValue,
  defaults: PyValue,
  mergeLists: PyValue = true,
  inPlace: PyValue = true,
  convertNone: PyValue = true,
): Dict {
  const nodes = truthy(inPlace) ? asDict(dest) : deepCopy(dictOrEmpty(dest, convertNone));
  for (const [name, own] of nodes) {
    const base = dictOrEmpty(defaults, convertNone);
    setItem(changing(nodes), name, mergedCopy(base, dictOrEmpty(own, convertNone), truthy(mergeLists)));
  }
  return nodes;
}

function slsutilUpdate(
  _scope: CallScope,
  dest: PyValue,
  changes: PyValue,
  recursive: PyValue = true,
  mergeLists: PyValue = false,
): Dict {
  const target = asDict(dest);
  if (truthy(recursive)) return updateDict(target, asDict(changes), truthy(mergeLists));
  return fillDict(changing(target), [asDict(changes)], NO_NAMED);
}

/** The strategy `list`, which drops the keys that only `later` has. */
function pairUp(earlier: Dict, later: Dict): Dict {
  const paired = newDict();
  for (const [key, value] of earlier) {
    const other = findItem(later, key);
    setItem(paired, key, other === undefined ? value : [value, other]);
  }
  return paired;
}

/** Salt's `dictupdate.merge`. */
function merge(
  earlier: PyValue,
  later: PyValue,
  written: PyValue = "smart",
  renderer: PyValue = "yaml",
  mergeLists: PyValue = false,
): Dict {
  const strategy = unmarked(written);
  const aggregates =
    strategy === "smart" ? /(?:^|\|)yamlex$|^yamlex_/.test(asText(renderer)) : strategy === "aggregate";
  if (aggregates) needsSalt("the strategy aggregate");
  const [base, changes] = [asDict(earlier), asDict(later)];
  if (strategy === "list") return pairUp(base, changes);
  if (strategy === "overwrite") {
    // This strategy alone changes its first argument.
    for (const [key, value] of changes) if (findItem(base, key) !== undefined) setItem(changing(base), key, value);
  }
  const mayJoinLists = strategy === "smart" || strategy === "recurse" || strategy === "overwrite";
  return mergedCopy(base, changes, mayJoinLists && truthy(mergeLists));
}

export const MERGING: Definitions<CallScope> = {
  "defaults.deepcopy(source)": (_, source) => deepCopy(source),
  "defaults.merge(dest, src, merge_lists?, in_place?, convert_none?)": defaultsMerge,
  "defaults.update(dest, defaults, merge_lists?, in_place?, convert_none?)": defaultsUpdate,
  "slsutil.merge(obj_a, obj_b, strategy?, renderer?, merge_lists?)": (_, earlier, later, ...options) =>
    merge(earlier, later, ...options),
  "slsutil.merge_all(lst, strategy?, renderer?, merge_lists?)": (_, dicts, ...options) =>
    toList(dicts).reduce((merged: PyValue, dict) => merge(merged, dict, ...options), newDict()),
  "slsutil.update(dest, upd, recursive_update?, merge_lists?)": slsutilUpdate,
};
