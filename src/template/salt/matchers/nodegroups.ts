import { pythonStr } from "../../../base/values/python.js";
import { isList, type Value, type ValueMap } from "../../../base/values/value.js";
import { TargetError } from "./target.js";

export const OPERATORS: readonly string[] = ["and", "or", "not", "(", ")"];

/** Groups that each name the next one twice would grow without bound. */
const MOST_WORDS = 100_000;

/** The words of a compound target, which is a string or a list. */
export function wordsOf(expression: Value | undefined): string[] | undefined {
  if (typeof expression === "string") return expression.split(/\s+/).filter(Boolean);
  return isList(expression) ? expression.map(pythonStr) : undefined;
}

export function isNodegroupWord(word: string): boolean {
  return word.startsWith("N@") && word.length > 2;
}

/** Salt reads a group of bare words as a list of ids, or as a regular expression if one of them looks like it. */
function asOneWord(words: readonly string[]): string | undefined {
  if (words.some((word) => OPERATORS.includes(word) || /\*|^[A-Z]@/.test(word))) return undefined;
  const engine = words.some((word) => /[()[\]{}\\?]/.test(word)) ? "E" : "L";
  return `${engine}@${words.join(",")}`;
}

/** Salt's `nodegroup_comp`: a group as the words of a compound target. A group that Salt skips adds to `flaws`. */
export function expandNodegroup(
  name: string,
  nodegroups: ValueMap,
  flaws: string[],
  enclosing: readonly string[] = [],
): string[] {
  const words = wordsOf(nodegroups.get(name));
  if (words === undefined || enclosing.includes(name)) {
    flaws.push(`the nodegroup "${name}" ${words === undefined ? "is not defined" : "includes itself"}`);
    return [];
  }
  const single = asOneWord(words);
  if (single !== undefined) return [single];
  // Salt puts no parentheses around an outermost group that names no other, so `not N@a` may negate only a part.
  if (enclosing.length === 0 && !words.some(isNodegroupWord)) return words;
  const expanded = words.flatMap((word) =>
    isNodegroupWord(word) ? expandNodegroup(word.slice(2), nodegroups, flaws, [...enclosing, name]) : word,
  );
  if (expanded.length > MOST_WORDS) throw new TargetError("too-slow", `a nodegroup has more than ${MOST_WORDS} words`);
  return expanded.length === 0 ? [] : ["(", ...expanded, ")"];
}
