/** What a minion could say of itself in order to match a target. These are guesses, to be proved by matching. */
import { isList, type Value } from "../../../base/values/value.js";
import { formatIp, parseNetwork } from "../ip.js";
import type { Claim, Claims, DataTest, Target } from "./target.js";

/** Each `or` inside an `and` multiplies the alternatives. */
const MOST_ALTERNATIVES = 32;

function globExample(pattern: string): string {
  return pattern.replace(/\[(!?)(.)[^\]]*\]|[*?]/g, (_, not?: string, first?: string) => (not ? "_" : (first ?? "x")));
}

/** It takes the first of any alternatives, and each repeated part as few times as it may, though at least once. */
function regexExample(pattern: string): string {
  const firstChoices = pattern.replace(/\((?:\?:)?([^()|]*)[^()]*\)/g, "$1").replace(/\|.*/s, "");
  const atom = /(\\.|\[\^?\\?.[^\]]*\]|[^^$()])(?:\{(\d+)[^}]*\}|[*+?])?\??|[$^()]/g;
  return firstChoices.replace(atom, (_, part: string = "", times: string = "1") => {
    const member = part.startsWith("[^") ? "_" : part.replace(/^\[(\\?.).*/, "$1");
    const character = { ".": "x", "\\d": "1", "\\w": "x", "\\S": "x", "\\s": " " }[member] ?? member.replace(/^\\/, "");
    return character.repeat(Math.min(Number(times), 100));
  });
}

/** The claim that passes one test, or else one that fails it. */
function claimFor({ section: about, matcher, expression, delimiter }: DataTest, passes: boolean): Claim {
  if (matcher === "ipcidr") {
    const network = parseNetwork(expression);
    const value = network && passes ? [formatIp(network).replace(/\/.*/, "")] : [];
    return { about, path: [`ipv${network?.version}`], value };
  }
  const isRegex = matcher.endsWith("pcre");
  // The colon of a regular expression's `(?:` is no delimiter.
  const path = (isRegex ? expression.replaceAll("(?:", "(") : expression).split(delimiter);
  const pattern = path.pop() ?? "";
  const example = isRegex ? regexExample(pattern) : matcher === "pillar_exact" ? pattern : globExample(pattern);
  return { about, path, value: passes ? example : "other" };
}

/** The claims that may make a minion match a target, or else keep it from matching. Its terms on the id are left out. */
export function claimsOf({ claims, tests = [] }: Pick<Target, "claims" | "tests">, matches: boolean = true): Claims {
  return claims?.(matches) ?? [tests.map((test) => claimFor(test, matches))];
}

/** Two values for one key become a list, as for `G@roles:web and G@roles:db`. */
function withClaim(claims: readonly Claim[], added: Claim): Claim[] {
  const isSameKey = ({ about, path }: Claim): boolean => about === added.about && path.join() === added.path.join();
  const entriesOf = (value: Value): readonly Value[] => (isList(value) ? value : [value]);
  const earlier = claims.find(isSameKey);
  if (earlier === undefined) return [...claims, added];
  const value = [...new Set([...entriesOf(earlier.value), ...entriesOf(added.value)])];
  return claims.map((claim) => (claim === earlier ? { ...added, value } : claim));
}

/** The ways to satisfy every one of the parts. */
export function allOf(parts: readonly Claims[]): Claims {
  const both = (ones: Claims, others: Claims): Claims =>
    ones.flatMap((one) => others.map((other) => other.reduce(withClaim, one))).slice(0, MOST_ALTERNATIVES);
  return parts.reduce(both, [[]]);
}
