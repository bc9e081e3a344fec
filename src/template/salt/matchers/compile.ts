import { pythonStr } from "../../../base/values/python.js";
import { EMPTY_MAP, type Value, type ValueMap } from "../../../base/values/value.js";
import { compoundTarget } from "./compound.js";
import { wordsOf } from "./nodegroups.js";
import { SIMPLE_MATCHERS, simpleTarget } from "./simple.js";
import { malformed, type Target } from "./target.js";

/** What `match:` in a top file may name. */
export const MATCHER_NAMES: readonly string[] = [...SIMPLE_MATCHERS.keys(), "nodegroup", "compound"];

/** Reads a target as Salt's matcher of that name does. Throws a `TargetError`. */
export function compileTarget(
  expression: Value,
  matcher: string,
  nodegroups: ValueMap = EMPTY_MAP,
  delimiter: string = ":",
): Target {
  if (matcher === "nodegroup") return compoundTarget([`N@${pythonStr(expression)}`], nodegroups);
  if (matcher !== "compound") return simpleTarget(matcher, expression, delimiter);
  const words = wordsOf(expression);
  return words === undefined ? malformed("the target is not a string") : compoundTarget(words, nodegroups);
}
