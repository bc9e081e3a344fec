import type { Definitions } from "../../../jinja/python/builtins.js";
import { newDict, setItem } from "../../../jinja/python/container-methods.js";
import { currentMeter, Fault, unsupported } from "../../../jinja/python/fuel.js";
import { itemOf } from "../../../jinja/python/members.js";
import { type Dict, type Named, type PyValue, truthy } from "../../../jinja/python/objects.js";
import { asDict, toList } from "../../../jinja/python/sequences.js";
import { str } from "../../../jinja/python/text.js";
import { deepCopy, mergedCopy, updateDict, withNewEntries } from "../dict-update.js";
import { matchesGlob } from "../patterns.js";
import { traverse, traverseOr } from "../traverse.js";
import { type CallScope, needsSalt } from "./scope.js";

function missingKey(path: PyValue, message: string): Fault {
  return new Fault("salt-function", message, `the key is ${str(path)}`, undefined, currentMeter().spot());
}

function pillarGet(
  scope: CallScope,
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
  const value = traverse(scope.section("pillar"), key, delimiter);
  if (value === undefined) {
    if (fallback !== undefined) return fallback;
    if (!option("pillar_raise_on_missing")) return "";
    throw missingKey(key, '"pillar.get" found no such key, and pillar_raise_on_missing is set');
  }
  if (truthy(merge) && fallback instanceof Map && value instanceof Map) {
    const joinsLists = mergeLists === null ? option("pillar_merge_lists") : truthy(mergeLists);
    return mergedCopy(fallback, value, joinsLists);
  }
  return truthy(merge) && Array.isArray(fallback) && Array.isArray(value) ? withNewEntries(fallback, value) : value;
}

function filterBy(
  data: Dict,
  lookup: PyValue,
  path: PyValue,
  merge: PyValue = null,
  fallback: PyValue = "default",
  base: PyValue = null,
): PyValue {
  const table = asDict(lookup);
  const values = traverseOr(data, path, []);
  let chosen: PyValue = null;
  for (const value of Array.isArray(values) ? values : [values]) {
    const match = Array.from(table).find(([pattern]) => matchesGlob(str(value), str(pattern)));
    chosen ??= match?.[1] ?? null;
  }
  chosen ??= itemOf(table, fallback) ?? null;
  const common = truthy(base) ? itemOf(table, base) : undefined;
  if (chosen === null) chosen = common ?? null;
  else if (common instanceof Map) chosen = mergedCopy(common, asDict(chosen), false);
  if (!truthy(merge)) return chosen;
  return chosen === null ? asDict(merge) : updateDict(asDict(chosen), deepCopy(asDict(merge)), false);
}

/** Each path with its value. */
function valuesAt(data: Dict, paths: readonly PyValue[], fallback: PyValue, delimiter: PyValue): Dict {
  const values = newDict();
  for (const path of paths) setItem(values, path, traverseOr(data, path, fallback, delimiter));
  return values;
}

function grainsItem(scope: CallScope, paths: readonly PyValue[], named: Named): Dict {
  if (truthy(named.get("sanitize") ?? false)) needsSalt("sanitize");
  const fallback = named.has("default") ? (named.get("default") ?? null) : "";
  return valuesAt(scope.section("grains"), paths, fallback, named.get("delimiter") ?? ":");
}

function pillarItem(scope: CallScope, paths: readonly PyValue[], named: Named): Dict {
  if ((named.get("pillarenv") ?? named.get("saltenv") ?? null) !== null) needsSalt("another environment");
  return valuesAt(scope.section("pillar"), paths, named.get("default") ?? "", named.get("delimiter") ?? ":");
}

function pillarItems(scope: CallScope, paths: readonly PyValue[], named: Named): Dict {
  if (paths.length > 0) return pillarItem(scope, paths, new Map([...named].filter(([name]) => name.endsWith("env"))));
  // Salt compiles the pillar anew, which gives a state what it has already.
  if (scope.style !== "state" || [...named.keys()].some((name) => name !== "unmask")) needsSalt("compiling a pillar");
  return deepCopy(scope.section("pillar"));
}

function pillarKeys(scope: CallScope, path: PyValue, delimiter: PyValue = ":"): PyValue[] {
  const dict = traverse(scope.section("pillar"), path, delimiter);
  if (!(dict instanceof Map))
    throw missingKey(path, `"pillar.keys" found no ${dict === undefined ? "such key" : "dictionary"}`);
  currentMeter().opened(dict);
  return toList(dict);
}

/** The functions that read the grains or the pillar. */
export const LOOKUPS: Definitions<CallScope> = {
  "grains.equals(key, value)": (scope, key, value) => str(value) === str(traverseOr(scope.section("grains"), key, "")),
  "grains.filter_by(lookup_dict, grain?, merge?, default?, base?)": (scope, lookup, grain = "os_family", ...rest) =>
    filterBy(scope.section("grains"), lookup, grain, ...rest),
  "grains.get(key, default?, delimiter?, ordered?)": (scope, key, fallback = "", delimiter) =>
    traverseOr(scope.section("grains"), key, fallback, delimiter),
  "grains.has_value(key)": (scope, key) => traverse(scope.section("grains"), key) !== undefined,
  "grains.item": { variadic: grainsItem },
  "grains.items(sanitize?)": (scope, sanitize = false) =>
    truthy(sanitize) ? needsSalt("sanitize") : deepCopy(scope.section("grains")),
  "pillar.get(key, default?, merge?, merge_nested_lists?, delimiter?, pillarenv?, saltenv?, unmask?)": pillarGet,
  "pillar.filter_by(lookup_dict, pillar, merge?, default?, base?)": (scope, lookup, path, ...rest) =>
    filterBy(scope.section("pillar"), lookup, path, ...rest),
  "pillar.item": { variadic: pillarItem },
  "pillar.items": { variadic: pillarItems },
  "pillar.keys(key, delimiter?, unmask?)": pillarKeys,
  "pillar.raw(key?, unmask?)": (scope, key = null) =>
    deepCopy(truthy(key) ? (itemOf(scope.section("pillar"), key) ?? newDict()) : scope.section("pillar")),
};
