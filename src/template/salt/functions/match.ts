import type { Lookup } from "../../../base/values/lookup.js";
import { EMPTY_MAP, isMap, type Value, type ValueMap } from "../../../base/values/value.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { newDict, setItem } from "../../../jinja/python/container-methods.js";
import { fail, spend } from "../../../jinja/python/fuel.js";
import { itemOf } from "../../../jinja/python/members.js";
import { type Dict, type Named, type PyValue, truthy } from "../../../jinja/python/objects.js";
import { asDict, iterate } from "../../../jinja/python/sequences.js";
import { asText, str } from "../../../jinja/python/text.js";
import { copyData } from "../../../jinja/runtime/copy-on-write.js";
import { deepCopy, updateDict } from "../dict-update.js";
import { compileTarget } from "../matchers/compile.js";
import { isNodegroupWord, wordsOf } from "../matchers/nodegroups.js";
import { TargetError } from "../matchers/target.js";
import { withinRegexTime } from "../patterns.js";
import { nodegroupsOf } from "./config.js";
import { type CallScope, NeedsSalt, needsSalt } from "./scope.js";

/** The matchers whose function takes a `minion_id`, and those that do not. */
const BY_ID = ["compound", "glob", "list", "pcre"];
const BY_DATA = ["grain", "grain_pcre", "ipcidr", "pillar", "pillar_pcre"];

function sectionLookup(scope: CallScope, name: "grains" | "pillar"): Lookup {
  return {
    get: (key) => {
      const value = itemOf(scope.section(name), key);
      return value === undefined ? undefined : copyData(value);
    },
    all: () => copyData(scope.section(name)) as ValueMap,
  };
}

function nodegroupsFor(scope: CallScope, target: Value): ValueMap {
  if (!wordsOf(target)?.some(isNodegroupWord)) return EMPTY_MAP;
  const nodegroups = nodegroupsOf(scope);
  if (nodegroups === undefined) needsSalt('nodegroups, unless there is an answer for config.get("nodegroups")');
  const data = copyData(nodegroups);
  return isMap(data) ? data : EMPTY_MAP;
}

function matches(
  scope: CallScope,
  matcher: string,
  written: PyValue,
  id: PyValue = null,
  delimiter: PyValue = ":",
): boolean {
  const expression = copyData(written);
  spend(50 + str(written).length);
  const nodegroups = matcher === "compound" ? nodegroupsFor(scope, expression) : EMPTY_MAP;
  const minion = {
    // Read only if the target needs it, so that minions with the same grains still share one render.
    get id(): string {
      return truthy(id) ? str(id) : scope.minionId();
    },
    grains: sectionLookup(scope, "grains"),
    pillar: sectionLookup(scope, "pillar"),
  };
  return withinRegexTime(() => {
    try {
      return { result: compileTarget(expression, matcher, nodegroups, asText(delimiter)).matches(minion) };
    } catch (error) {
      if (!(error instanceof TargetError)) throw error;
      if (error.reason === "too-slow") return undefined;
      // Salt's module logs what a matcher raises, and gives False.
      if (error.reason === "invalid") return { result: false };
      // Left to itself, Salt 3008 would judge the master's id.
      const needsId = BY_ID.includes(matcher) && id === null;
      throw new NeedsSalt(`a target where ${error.message}`, new Map(needsId ? [["minion_id", scope.minionId()]] : []));
    }
  });
}

/** What `tgt_type` and `minion_id` make of a target. Salt goes by its Python functions' names, so `list` is `list_`. */
function testOf(scope: CallScope, type: PyValue, id: PyValue): (target: PyValue) => boolean {
  const matcher = asText(type) === "list_" ? "list" : asText(type);
  const known = BY_ID.includes(matcher) || (BY_DATA.includes(matcher) && !truthy(id));
  if (!known || asText(type) === "list") needsSalt("this tgt_type");
  return (target) => matches(scope, matcher, target, id);
}

function filterBy(
  scope: CallScope,
  lookup: PyValue,
  type: PyValue = "compound",
  id: PyValue = null,
  merge: PyValue = null,
  mergeLists: PyValue = false,
  fallback: PyValue = "default",
): PyValue {
  const test = testOf(scope, type, id);
  for (const [target, chosen] of asDict(lookup)) {
    if (!test(target)) continue;
    if (!truthy(merge)) return chosen;
    return chosen === null ? asDict(merge) : updateDict(asDict(chosen), deepCopy(asDict(merge)), truthy(mergeLists));
  }
  return itemOf(lookup, fallback) ?? null;
}

function searchBy(scope: CallScope, lookup: PyValue, type: PyValue = "compound", id: PyValue = null): PyValue {
  const test = testOf(scope, type, id);
  const keys: PyValue[] = [];
  for (const [key, targets] of asDict(lookup)) {
    for (const target of iterate(targets)) if (test(target)) keys.push(key);
  }
  return keys.length > 0 ? keys : null;
}

/** Takes pairs of a target and its result, and then the result for no match. */
function ifElse(scope: CallScope, args: readonly PyValue[], named: Named): PyValue {
  const options = ["tgt_type", "minion_id", "merge", "merge_lists"];
  if (args.length % 2 === 0 || Array.from(named.keys()).some((name) => !options.includes(name))) {
    fail(`"ifelse" takes an odd number of arguments, and by name ${options.join(", ")}`);
  }
  const lookup: Dict = newDict();
  for (let index = 0; index + 1 < args.length; index += 2) {
    const target = args[index] ?? null;
    if (target !== false) setItem(lookup, target === true ? "*" : target, args[index + 1] ?? null);
  }
  const fallback = "SALT_IFELSE_FUNCTION_DEFAULT";
  setItem(lookup, fallback, args.at(-1) ?? null);
  const [type, id, merge, mergeLists] = options.map((name) => named.get(name));
  return filterBy(scope, lookup, type, id, merge, mergeLists, fallback);
}

export const MATCH: Definitions<CallScope> = {
  "match.compound(tgt, minion_id?)": (scope, target, id) => matches(scope, "compound", target, id),
  "match.filter_by(lookup, tgt_type?, minion_id?, merge?, merge_lists?, default?)": filterBy,
  "match.glob(tgt, minion_id?)": (scope, target, id) => matches(scope, "glob", target, id),
  "match.grain(tgt, delimiter?)": (scope, target, delimiter) => matches(scope, "grain", target, null, delimiter),
  "match.grain_pcre(tgt, delimiter?)": (scope, target, delimiter) =>
    matches(scope, "grain_pcre", target, null, delimiter),
  "match.ifelse": { variadic: ifElse },
  "match.ipcidr(tgt)": (scope, target) => matches(scope, "ipcidr", target),
  "match.list(tgt, minion_id?)": (scope, target, id) => matches(scope, "list", target, id),
  "match.pcre(tgt, minion_id?)": (scope, target, id) => matches(scope, "pcre", target, id),
  "match.pillar(tgt, delimiter?)": (scope, target, delimiter) => matches(scope, "pillar", target, null, delimiter),
  "match.pillar_pcre(tgt, delimiter?)": (scope, target, delimiter) =>
    matches(scope, "pillar_pcre", target, null, delimiter),
  "match.search_by(lookup, tgt_type?, minion_id?)": searchBy,
};
