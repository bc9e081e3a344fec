import { contains } from "../../jinja/python/comparison.js";
import { changing, newDict, setItem } from "../../jinja/python/container-methods.js";
import { checkListLength, spend, visit } from "../../jinja/python/fuel.js";
import { itemOf } from "../../jinja/python/members.js";
import { type Dict, type PyValue, Tuple } from "../../jinja/python/objects.js";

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
    return fresh;
  }

  function copyDict(dict: Dict, depth: number): Dict {
    const fresh = newDict();
    for (const [key, item] of dict) setItem(fresh, key, copy(item, depth + 1));
    return fresh;
  }

  return copy(original, 0) as Original;
}

/** A copy of a list, and then the entries of `more` that it lacks. */
export function withNewEntries(list: PyValue[], more: readonly PyValue[]): PyValue[] {
  spend(list.length + more.length);
  const joined = [...deepCopy(list), ...more.filter((entry) => !contains(list, entry))];
  checkListLength(joined.length);
  return joined;
}

/** Salt's `dictupdate.update`, which changes `target`. */
export function updateDict(target: Dict, changes: Dict, mergeLists: boolean, depth: number = 0): Dict {
  visit(depth);
  for (const [key, value] of changes) {
    const old = itemOf(target, key);
    if (old instanceof Map && value instanceof Map) {
      updateDict(old, value, mergeLists, depth + 1);
    } else {
      const joins = mergeLists && Array.isArray(old) && Array.isArray(value);
      setItem(changing(target), key, joins ? withNewEntries(old, value) : value);
    }
  }
  return target;
}
