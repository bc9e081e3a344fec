import type { Definitions } from "../../../jinja/python/builtins.js";
import { changing, newDict, setItem } from "../../../jinja/python/container-methods.js";
import { itemOf } from "../../../jinja/python/members.js";
import { type Dict, type PyValue, truthy, unmarked } from "../../../jinja/python/objects.js";
import { asDict, toList } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import { deepCopy, updateDict } from "../dict-update.js";
import { needsSalt, type Scope } from "./scope.js";

function dictOrEmpty(value: PyValue, convertNone: PyValue): Dict {
  return value === null && truthy(convertNone) ? newDict() : asDict(value);
}

function destination(dest: PyValue, inPlace: PyValue, convertNone: PyValue): Dict {
  return truthy(inPlace) ? asDict(dest) : deepCopy(dictOrEmpty(dest, convertNone));
}

function defaultsMerge(
  _scope: Scope,
  dest: PyValue,
  source: PyValue,
  mergeLists: PyValue = false,
  inPlace: PyValue = true,
  convertNone: PyValue = true,
): Dict {
  return updateDict(destination(dest, inPlace, convertNone), dictOrEmpty(source, convertNone), truthy(mergeLists));
}

/** Puts the defaults under each value of `dest`. */
function defaultsUpdate(
  _scope: Scope,
  dest: PyValue,
  defaults: PyValue,
  mergeLists: PyValue = true,
  inPlace: PyValue = true,
  convertNone: PyValue = true,
): Dict {
  const nodes = destination(dest, inPlace, convertNone);
  for (const [name, own] of nodes) {
    const base = deepCopy(dictOrEmpty(defaults, convertNone));
    setItem(changing(nodes), name, updateDict(base, dictOrEmpty(own, convertNone), truthy(mergeLists)));
  }
  return nodes;
}

function slsutilUpdate(
  _scope: Scope,
  dest: PyValue,
  changes: PyValue,
  recursive: PyValue = true,
  mergeLists: PyValue = false,
): Dict {
  const target = asDict(dest);
  if (truthy(recursive)) return updateDict(target, asDict(changes), truthy(mergeLists));
  for (const [key, value] of asDict(changes)) setItem(changing(target), key, value);
  return target;
}

/** The strategy `list`, which drops the keys that only `later` has. */
function pairUp(earlier: Dict, later: Dict): Dict {
  const paired = newDict();
  for (const [key, value] of earlier) {
    const other = itemOf(later, key);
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
    for (const [key, value] of changes) if (itemOf(base, key) !== undefined) setItem(changing(base), key, value);
  }
  const mayJoinLists = strategy === "smart" || strategy === "recurse" || strategy === "overwrite";
  return updateDict(deepCopy(base), changes, mayJoinLists && truthy(mergeLists));
}

export const MERGING: Definitions<Scope> = {
  "defaults.deepcopy(source)": (_, source) => deepCopy(source),
  "defaults.merge(dest, src, merge_lists?, in_place?, convert_none?)": defaultsMerge,
  "defaults.update(dest, defaults, merge_lists?, in_place?, convert_none?)": defaultsUpdate,
  "slsutil.merge(obj_a, obj_b, strategy?, renderer?, merge_lists?)": (_, earlier, later, ...options) =>
    merge(earlier, later, ...options),
  "slsutil.merge_all(lst, strategy?, renderer?, merge_lists?)": (_, dicts, ...options) =>
    toList(dicts).reduce((merged: PyValue, dict) => merge(merged, dict, ...options), newDict()),
  "slsutil.update(dest, upd, recursive_update?, merge_lists?)": slsutilUpdate,
};
