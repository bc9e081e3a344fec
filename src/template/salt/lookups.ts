import type { Definitions } from "../../jinja/python/builtins.js";
import { contains } from "../../jinja/python/comparison.js";
import { changing, newDict, setItem } from "../../jinja/python/container-methods.js";
import { Fault, spend, unsupported, visit } from "../../jinja/python/fuel.js";
import { itemOf } from "../../jinja/python/members.js";
import { type Dict, type PyValue, truthy } from "../../jinja/python/objects.js";
import { asDict } from "../../jinja/python/sequences.js";
import { str } from "../../jinja/python/text.js";
import type { Section } from "../inputs.js";
import { matchesGlob } from "./filters/regex.js";
import { traverse, traverseOr } from "./traverse.js";

export interface Sections {
  section(name: Section): Dict;
}

function deepCopy(thing: PyValue, depth: number): PyValue {
  visit(depth);
  if (Array.isArray(thing)) return thing.map((item) => deepCopy(item, depth + 1));
  return thing instanceof Map ? copyDict(thing, depth) : thing;
}

function copyDict(dict: Dict, depth: number = 0): Dict {
  const copy = newDict();
  for (const [key, item] of dict) setItem(copy, key, deepCopy(item, depth + 1));
  return copy;
}

function withNewEntries(list: readonly PyValue[], more: readonly PyValue[]): PyValue[] {
  spend(list.length);
  return [...list, ...more.filter((entry) => !contains(list as PyValue[], entry))];
}

/** Salt's `dictupdate.update`, which changes `target`. */
function update(target: Dict, changes: Dict, mergeLists: boolean, depth: number = 0): Dict {
  visit(depth);
  for (const [key, value] of changes) {
    const old = itemOf(target, key);
    if (old instanceof Map && value instanceof Map) update(old, value, mergeLists, depth + 1);
    else
      setItem(
        changing(target),
        key,
        mergeLists && Array.isArray(old) && Array.isArray(value) ? withNewEntries(old, value) : value,
      );
  }
  return target;
}

function pillarGet(
  sections: Sections,
  key: PyValue,
  fallback?: PyValue,
  merge: PyValue = false,
  mergeLists: PyValue = null,
  delimiter: PyValue = ":",
  pillarenv: PyValue = null,
  saltenv: PyValue = null,
): PyValue {
  if (pillarenv !== null || saltenv !== null) unsupported('"pillar.get" from another environment');
  const option = (name: string): boolean => truthy(sections.section("opts").get(name) ?? false);
  const found = traverse(sections.section("pillar"), key, delimiter);
  if (found === undefined) {
    if (fallback !== undefined) return fallback;
    if (!option("pillar_raise_on_missing")) return "";
    throw new Fault(
      "salt-function",
      '"pillar.get" found no such key, and pillar_raise_on_missing is set',
      `the key is ${str(key)}`,
    );
  }
  if (truthy(merge) && fallback instanceof Map && found instanceof Map) {
    return update(copyDict(fallback), found, mergeLists === null ? option("pillar_merge_lists") : truthy(mergeLists));
  }
  return truthy(merge) && Array.isArray(fallback) && Array.isArray(found) ? withNewEntries(fallback, found) : found;
}

function filterBy(
  sections: Sections,
  lookup: PyValue,
  grain: PyValue = "os_family",
  merge: PyValue = null,
  fallback: PyValue = "default",
  base: PyValue = null,
): PyValue {
  const table = asDict(lookup);
  const values = traverseOr(sections.section("grains"), grain, []);
  let chosen: PyValue = null;
  for (const value of Array.isArray(values) ? values : [values]) {
    chosen ??= Array.from(table).find(([pattern]) => matchesGlob(str(value), str(pattern)))?.[1] ?? null;
  }
  chosen ??= itemOf(table, fallback) ?? null;
  const common = truthy(base) ? itemOf(table, base) : undefined;
  if (chosen === null) chosen = common ?? null;
  else if (common instanceof Map) chosen = update(copyDict(common), asDict(chosen), false);
  if (!truthy(merge)) return chosen;
  return chosen === null ? asDict(merge) : update(asDict(chosen), copyDict(asDict(merge)), false);
}

/** The Salt functions that need no Salt. */
export const LOOKUPS: Definitions<Sections> = {
  "grains.filter_by(lookup_dict, grain?, merge?, default?, base?)": filterBy,
  "grains.get(key, default?, delimiter?, ordered?)": (sections, key, fallback = "", delimiter) =>
    traverseOr(sections.section("grains"), key, fallback, delimiter),
  "pillar.get(key, default?, merge?, merge_nested_lists?, delimiter?, pillarenv?, saltenv?, unmask?)": pillarGet,
};
