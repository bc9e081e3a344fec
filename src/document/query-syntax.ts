import { fault, type TreeError } from "../diagnostics/tree-error.js";
import { Float, integer, type Value } from "../values/value.js";
import { type QueryTest, type Question, Reference, type Site } from "./unresolved.js";

const EXPORTS = /^exports:(?=.)/i;
const SELF = /^self:(?=.)/i;
const EXAMPLE = "a query reads like $[ exports:ip if exports:site == self:site and exports:role != db ]";

function literal(word: string): Value {
  if (/^-?\d+$/.test(word)) return integer(BigInt(word));
  if (/^-?(?:\d+\.\d*|\.\d+)$/.test(word)) return new Float(Number(word));
  return /^(?:true|false)$/i.test(word) ? word.toLowerCase() === "true" : word;
}

/** Reads `$[ +Option... exports:a if TEST and|or TEST... ]`. Throws a `TreeError`. */
export function parseQuestion(written: string, site: Site): Question {
  const words = written.slice(2, -1).match(/\S+/g) ?? [];
  let at = 0;
  const malformed = (expected: string): TreeError => {
    const found = at < words.length ? `found "${words[at]}"` : "the query ends there";
    const message = `a query is malformed: word ${at + 1} must be ${expected}`;
    return fault("invalid-query", message, [site.position(written)], `${found}; ${EXAMPLE}`);
  };
  const take = (pattern: RegExp): string | undefined => (pattern.test(words[at] ?? "") ? words[at++] : undefined);
  const demand = (pattern: RegExp, expected: string): string => {
    const word = take(pattern);
    if (word === undefined) throw malformed(expected);
    return word;
  };
  const test = (joiner: QueryTest["joiner"]): QueryTest => {
    const left = demand(/./, "a value to compare");
    const equal = demand(/^[=!]=$/, '"==" or "!="') === "==";
    const [exported, other] = EXPORTS.test(left)
      ? [left, demand(/^(?!exports:)./i, "a value or a self: path")]
      : [demand(EXPORTS, "an exports: path"), left];
    const against = SELF.test(other)
      ? new Reference(other, site, [other.replace(SELF, "")], undefined)
      : literal(other);
    return { joiner, exported: exported.replace(EXPORTS, ""), equal, against };
  };

  const options: string[] = [];
  while (words[at]?.startsWith("+"))
    options.push(demand(/^\+(?:AllEnvs|IgnoreErrors)$/i, "+AllEnvs or +IgnoreErrors").toLowerCase());
  const collect = take(EXPORTS)?.replace(EXPORTS, "");
  const tests: QueryTest[] = [];
  if (collect === undefined || at < words.length) {
    demand(/^if$/i, collect === undefined ? 'an exports: path or "if"' : '"if"');
    tests.push(test("and"));
    while (at < words.length)
      tests.push(test(demand(/^(?:and|or)$/i, '"and" or "or"').toLowerCase() === "or" ? "or" : "and"));
  }
  return {
    collect,
    tests,
    allEnvironments: options.includes("+allenvs"),
    ignoreErrors: options.includes("+ignoreerrors"),
  };
}
