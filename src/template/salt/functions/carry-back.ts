import { equal } from "../../../base/values/equality.js";
import { isList, isMap, type Value } from "../../../base/values/value.js";
import { changing, setItem } from "../../../jinja/python/container-methods.js";
import { itemOf } from "../../../jinja/python/members.js";
import { type PyValue, Tuple } from "../../../jinja/python/objects.js";
import { copyData } from "../../../jinja/runtime/copy-on-write.js";

/**
 * Makes a template's value what Salt's copy of it has become, and gives it back.
 * Lists and dicts are changed in place at every depth, since the template may hold them under other names too.
 */
export function carryBack(own: PyValue | undefined, changed: Value): PyValue {
  if (own !== undefined && equal(copyData(own), changed)) return own;
  if (own instanceof Map && isMap(changed)) {
    const entries = Array.from(changed, ([key, item]) => [key, carryBack(itemOf(own, key), item)] as const);
    changing(own).clear();
    for (const [key, item] of entries) setItem(own, key, item);
    return own;
  }
  if (own instanceof Tuple && isList(changed)) {
    return new Tuple(changed.map((item, index) => carryBack(own.entries[index], item)));
  }
  if (Array.isArray(own) && isList(changed)) {
    // In a list of another length, nothing says which entry was which.
    const entries = changed.map((item, index) =>
      carryBack(own.length === changed.length ? own[index] : undefined, item),
    );
    changing(own).length = 0;
    for (const entry of entries) own.push(entry);
    return own;
  }
  return copyData(changed as PyValue) as PyValue;
}
