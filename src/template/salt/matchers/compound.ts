import type { ValueMap } from "../../../base/values/value.js";
import { allOf, claimsOf } from "./claims.js";
import { expandNodegroup, isNodegroupWord, OPERATORS } from "./nodegroups.js";
import { simpleTarget } from "./simple.js";
import { type Claims, malformed, type Need, type Target } from "./target.js";

const MATCHER_OF_LETTER: Readonly<Record<string, string>> = {
  G: "grain",
  P: "grain_pcre",
  I: "pillar",
  J: "pillar_pcre",
  L: "list",
  S: "ipcidr",
  E: "pcre",
  R: "range",
  T: "resource",
  M: "managing_minion",
};

/** Python's parser, which Salt leaves the expression to, goes no deeper. */
const DEEPEST = 200;

type Test = Pick<Target, "matches" | "need" | "claims" | "tests">;
/** An operator, or an operand. */
type CompoundToken = string | Target;

function needOf({ need }: Test): Need {
  return need ?? { all: [] };
}

function joinedClaims(parts: readonly Test[], matches: boolean, needsAll: boolean): Claims {
  const claims = parts.map((part) => claimsOf(part, matches));
  return needsAll ? allOf(claims) : claims.flat();
}

function operandOf(word: string): Target {
  const [, letter = "", delimiter = ":", pattern = word] = /^([GPIJLSERTM])((?<=[GPIJ]).)?@(.+)$/u.exec(word) ?? [];
  return simpleTarget(MATCHER_OF_LETTER[letter] ?? "glob", pattern, delimiter);
}

function tokensOf(words: readonly string[]): CompoundToken[] {
  const tokens: CompoundToken[] = [];
  for (const word of words) {
    const last = tokens.at(-1) ?? "(";
    // `a not b` means `a and not b`.
    if (word === "not" && last !== "and" && last !== "or" && last !== "(") tokens.push("and");
    tokens.push(OPERATORS.includes(word) ? word : operandOf(word));
  }
  return tokens;
}

/** Reads `or`, `and`, `not` and parentheses with Python's precedence. Each method gives undefined for bad syntax. */
class CompoundParser {
  private next = 0;

  constructor(private readonly tokens: readonly CompoundToken[]) {}

  whole(): Test | undefined {
    const test = this.alternatives(0);
    return this.next === this.tokens.length ? test : undefined;
  }

  private take(operator: string): boolean {
    const isNext = this.tokens[this.next] === operator;
    if (isNext) this.next++;
    return isNext;
  }

  private joinedBy(operator: string, readPart: () => Test | undefined): Test[] | undefined {
    const parts: Test[] = [];
    do {
      const part = readPart();
      if (part === undefined) return undefined;
      parts.push(part);
    } while (this.take(operator));
    return parts;
  }

  private alternatives(depth: number): Test | undefined {
    const parts = this.joinedBy("or", () => this.conjunction(depth));
    return (
      parts && {
        matches: (minion) => parts.some((part) => part.matches(minion)),
        need: { any: parts.map(needOf) },
        claims: (matches) => joinedClaims(parts, matches, !matches),
      }
    );
  }

  private conjunction(depth: number): Test | undefined {
    const parts = this.joinedBy("and", () => this.operand(depth));
    return (
      parts && {
        matches: (minion) => parts.every((part) => part.matches(minion)),
        need: { all: parts.map(needOf) },
        claims: (matches) => joinedClaims(parts, matches, matches),
      }
    );
  }

  private operand(depth: number): Test | undefined {
    if (depth > DEEPEST) return undefined;
    if (this.take("not")) {
      const negated = this.operand(depth);
      return (
        negated && { matches: (minion) => !negated.matches(minion), claims: (matches) => claimsOf(negated, !matches) }
      );
    }
    if (this.take("(")) {
      // To Python this is an empty tuple, which is false.
      if (this.take(")")) return { matches: () => false };
      const inner = this.alternatives(depth + 1);
      return this.take(")") ? inner : undefined;
    }
    const token = this.tokens[this.next++];
    return typeof token === "object" ? token : undefined;
  }
}

export function compoundTarget(words: readonly string[], nodegroups: ValueMap): Target {
  const flaws: string[] = [];
  const expanded = words.flatMap((word) =>
    isNodegroupWord(word) ? expandNodegroup(word.slice(2), nodegroups, flaws) : word,
  );
  const tokens = tokensOf(expanded);
  const whole = new CompoundParser(tokens).whole();
  if (whole === undefined) {
    return malformed(
      flaws[0] ?? 'the compound target needs "and" or "or" between words, and spaces around parentheses',
    );
  }
  const operands = tokens.filter((token) => typeof token === "object");
  const flaw = flaws[0] ?? operands.find((operand) => operand.flaw !== undefined)?.flaw;
  return { ...whole, flaw, tests: operands.flatMap(({ tests = [] }) => tests) };
}
