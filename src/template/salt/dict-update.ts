import { deepmergeCustom } from "deepmerge-ts";
import { isScalar, Opaque } from "../../base/values/value.js";
import { contains } from "../../jinja/python/comparison.js";
import { changing, newDict, setItem } from "../../jinja/python/container-methods.js";
import { checkListLength, currentMeter, spend, visit } from "../../jinja/python/fuel.js";
import { findItem } from "../../jinja/python/members.js";
import { type Dict, type PyValue, Tuple } from "../../jinja/python/objects.js";
import { someWithin } from "../../jinja/runtime/contents.js";
import { UNKNOWN } from "../../jinja/runtime/unknowns.js";
import { asOrdered, isOrdered } from "./ordered-dicts.js";

/** Python's `copy.deepcopy`: a list or dict that appears twice is copied once. */
export function deepCopy<Original extends PyValue>(original: Original): Original {
  const copies = new Map<PyValue, PyValue>();

  function copy(value: PyValue, depth: number): PyValue {
    visit(depth);
    if (value instanceof Tuple) return new Tuple(value.entries.map((entry) => copy(entry, depth + 1)));
    if (!Array.isArray(value) && !(value instanceof Map)) return value;
    const known = copies.get(value);
    if (known !== undefined) return known;
    const fresh = Array.isArray(value) ? value.map((entry) => copy(entry, depth + 1)) : copyDict(value, depth);
    copies.set(value, fresh);
    currentMeter().mergedInto(fresh, value);
    return fresh;
  }

  function copyDict(dict: Dict, depth: number): Dict {
    const fresh = isOrdered(dict) ? asOrdered(newDict()) : newDict();
    for (const [key, item] of dict) setItem(fresh, key, copy(item, depth + 1));
    return fresh;
  }

  return copy(original, 0) as Original;
}

/** A copy of a list, and then the entries of `more` that it lacks. Which those are is unknown if any entry is. */
export function withNewEntries(list: PyValue[], more: PyValue[]): PyValue {
  spend(list.length + more.length);
  currentMeter().opened(more);
  if (someWithin([list, more], (part) => part instanceof Opaque)) return UNKNOWN;
  const joined = [...deepCopy(list), ...more.filter((entry) => !contains(list, entry))];
  checkListLength(joined.length);
  return joined;
}

/** Salt's `dictupdate.update`, which changes `target`. */
export function updateDict(target: Dict, changes: Dict, mergeLists: boolean, depth: number = 0): Dict {
  visit(depth);
  currentMeter().mergedInto(target, changes);
  for (const [key, value] of changes) {
    const old = findItem(target, key);
    if (old instanceof Map && value instanceof Map) {
      updateDict(old, value, mergeLists, depth + 1);
    } else {
      const joins = mergeLists && Array.isArray(old) && Array.isArray(value);
      setItem(changing(target), key, joins ? withNewEntries(old, value) : value);
    }
  }
  return target;
}

type DictMerge = (old: PyValue, value: PyValue) => unknown;

/** Two dicts merge into the first, two lists join or not, and in any other pair the second wins. */
function dictMerge(mergeLists: boolean): DictMerge {
  const merge: DictMerge = deepmergeCustom({
    filterValues: false,
    mergeRecords: false,
    mergeArrays: mergeLists ? ([old, more]) => withNewEntries(old as PyValue[], more as PyValue[]) : false,
    mergeMaps: (maps) => {
      const [copy, more] = [maps[0] as Dict, maps[1] as Dict];
      currentMeter().mergedInto(copy, more);
      for (const [key, value] of more) {
        const old = findItem(copy, key);
        setItem(changing(copy), key, old === undefined || isScalar(old) ? value : (merge(old, value) as PyValue));
      }
      return copy;
    },
  });
  return merge;
}

const MERGES = { joiningLists: dictMerge(true), replacingLists: dictMerge(false) };

/**
 * Salt's `dictupdate.merge_recurse`, which leaves both of its inputs as they are. As in Salt, it merges into a deep copy
 * of `base`, so a dict that `base` holds twice gets what is merged into either.
 */
export function mergedCopy(base: Dict, changes: Dict, mergeLists: boolean): Dict {
  return MERGES[mergeLists ? "joiningLists" : "replacingLists"](deepCopy(base), changes) as Dict;
}
