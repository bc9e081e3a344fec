import type { Definitions } from "../../../jinja/python/builtins.js";
import { newDict, setItem } from "../../../jinja/python/container-methods.js";
import { Fault, unsupported } from "../../../jinja/python/fuel.js";
import { itemOf } from "../../../jinja/python/members.js";
import { type Dict, type Named, type PyValue, truthy } from "../../../jinja/python/objects.js";
import { asDict } from "../../../jinja/python/sequences.js";
import { str } from "../../../jinja/python/text.js";
import { deepCopy, updateDict, withNewEntries } from "../dict-update.js";
import { matchesGlob } from "../patterns.js";
import { traverse, traverseOr } from "../traverse.js";
import { needsSalt, type Scope } from "./scope.js";

function pillarGet(
  scope: Scope,
  key: PyValue,
  fallback?: PyValue,
  merge: PyValue = false,
  mergeLists: PyValue = null,
  delimiter: PyValue = ":",
  pillarenv: PyValue = null,
  saltenv: PyValue = null,
): PyValue {
  if (pillarenv !== null || saltenv !== null) unsupported('"pillar.get" from another environment');
  const option = (name: string): boolean => truthy(scope.section("opts").get(name) ?? false);
  const found = traverse(scope.section("pillar"), key, delimiter);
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
    const joinsLists = mergeLists === null ? option("pillar_merge_lists") : truthy(mergeLists);
    return updateDict(deepCopy(fallback), found, joinsLists);
  }
  return truthy(merge) && Array.isArray(fallback) && Array.isArray(found) ? withNewEntries(fallback, found) : found;
}

function filterBy(
  scope: Scope,
  lookup: PyValue,
  grain: PyValue = "os_family",
  merge: PyValue = null,
  fallback: PyValue = "default",
  base: PyValue = null,
): PyValue {
  const table = asDict(lookup);
  const values = traverseOr(scope.section("grains"), grain, []);
  let chosen: PyValue = null;
  for (const value of Array.isArray(values) ? values : [values]) {
    const match = Array.from(table).find(([pattern]) => matchesGlob(str(value), str(pattern)));
    chosen ??= match?.[1] ?? null;
  }
  chosen ??= itemOf(table, fallback) ?? null;
  const common = truthy(base) ? itemOf(table, base) : undefined;
  if (chosen === null) chosen = common ?? null;
  else if (common instanceof Map) chosen = updateDict(deepCopy(common), asDict(chosen), false);
  if (!truthy(merge)) return chosen;
  return chosen === null ? asDict(merge) : updateDict(asDict(chosen), deepCopy(asDict(merge)), false);
}

/** Each path with its value. */
function valuesAt(data: Dict, paths: readonly PyValue[], fallback: PyValue, delimiter: PyValue): Dict {
  const found = newDict();
  for (const path of paths) setItem(found, path, traverseOr(data, path, fallback, delimiter));
  return found;
}

function grainsItem(scope: Scope, paths: readonly PyValue[], named: Named): Dict {
  if (truthy(named.get("sanitize") ?? false)) needsSalt("sanitize");
  const fallback = named.has("default") ? (named.get("default") ?? null) : "";
  return valuesAt(scope.section("grains"), paths, fallback, named.get("delimiter") ?? ":");
}

function pillarItem(scope: Scope, paths: readonly PyValue[], named: Named): Dict {
  if ((named.get("pillarenv") ?? named.get("saltenv") ?? null) !== null) needsSalt("another environment");
  return valuesAt(scope.section("pillar"), paths, named.get("default") ?? "", named.get("delimiter") ?? ":");
}

/** The functions that read the grains or the pillar. */
export const LOOKUPS: Definitions<Scope> = {
  "grains.equals(key, value)": (scope, key, value) => str(value) === str(traverseOr(scope.section("grains"), key, "")),
  "grains.filter_by(lookup_dict, grain?, merge?, default?, base?)": filterBy,
  "grains.get(key, default?, delimiter?, ordered?)": (scope, key, fallback = "", delimiter) =>
    traverseOr(scope.section("grains"), key, fallback, delimiter),
  "grains.has_value(key)": (scope, key) => traverse(scope.section("grains"), key) !== undefined,
  "grains.item": { variadic: grainsItem },
  "grains.items(sanitize?)": (scope, sanitize = false) =>
    truthy(sanitize) ? needsSalt("sanitize") : deepCopy(scope.section("grains")),
  "pillar.get(key, default?, merge?, merge_nested_lists?, delimiter?, pillarenv?, saltenv?, unmask?)": pillarGet,
  "pillar.item": { variadic: pillarItem },
};
