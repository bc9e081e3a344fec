import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { Float, integer, type Value } from "../../base/values/value.js";
import { type ParsedQuery, Query, type QueryTest, Reference, type Unresolved } from "./unresolved.js";
import type { WrittenScalar } from "./written-scalar.js";

const EXPORTS = /^exports:(?=.)/i;
const SELF = /^self:(?=.)/i;
/** reclass compares with these as text, quotes and all, so that the test silently never holds. */
const DOUBTFUL_VALUE = /^["']|^(?:exports?|self|slef|sefl|sel)[:.]/i;
const EXAMPLE = "a query reads like $[ exports:ip if exports:site == self:site and exports:role != db ]";

/** Gives the word itself, or the references in it. */
type WordReader = (word: string) => Unresolved;

function literal(word: string): Value {
  if (/^-?\d+$/.test(word)) return integer(BigInt(word));
  if (/^-?(?:\d+\.\d*|\.\d+)$/.test(word)) return new Float(Number(word));
  return /^(?:true|false)$/i.test(word) ? word.toLowerCase() === "true" : word;
}

class QueryReader {
  private readonly words: readonly string[];
  private at = 0;

  constructor(
    private readonly written: string,
    private readonly scalar: WrittenScalar,
    private readonly index: number,
    private readonly readWord: WordReader,
    private readonly refusesDoubtful: boolean,
  ) {
    this.words = written.slice(2, -1).match(/\S+/g) ?? [];
  }

  question(): ParsedQuery {
    const options: string[] = [];
    while (this.nextIs(/^\+/)) options.push(this.keyword(/^\+(?:AllEnvs|IgnoreErrors)$/i, "+AllEnvs or +IgnoreErrors"));
    const collect = this.nextIs(EXPORTS) ? this.exportPath() : undefined;
    const tests: QueryTest[] = [];
    if (collect === undefined || this.at < this.words.length) {
      this.keyword(/^if$/i, collect === undefined ? 'an exports: path or "if"' : '"if"');
      tests.push(this.test("and"));
    }
    while (this.at < this.words.length) {
      const joiner = this.keyword(/^(?:and|or)$/i, '"and" or "or"');
      tests.push(this.test(joiner === "or" ? "or" : "and"));
    }
    return {
      collect,
      tests,
      allEnvironments: options.includes("+allenvs"),
      ignoreErrors: options.includes("+ignoreerrors"),
    };
  }

  /** The export may stand on either side. */
  private test(joiner: QueryTest["joiner"]): QueryTest {
    if (this.nextIs(EXPORTS)) {
      return { joiner, exported: this.exportPath(), equal: this.isEquals(), against: this.operand() };
    }
    return { joiner, against: this.operand(), equal: this.isEquals(), exported: this.exportPath() };
  }

  private isEquals(): boolean {
    return this.keyword(/^[=!]=$/, '"==" or "!="') === "==";
  }

  private exportPath(): string {
    const word = this.words[this.at] ?? "";
    if (this.readWord(word) !== word) throw this.malformed("an exports: path with no reference in it");
    return this.take(EXPORTS, "an exports: path").replace(EXPORTS, "");
  }

  private operand(): Unresolved {
    if (this.refusesDoubtful && this.nextIs(DOUBTFUL_VALUE) && !this.nextIs(SELF)) {
      throw this.malformed("a value with no quotes, or a self: path");
    }
    const word = this.take(/^(?!exports:)./i, "a value or a self: path");
    if (SELF.test(word)) return new Reference(word, this.scalar, this.index, [word.replace(SELF, "")], undefined);
    const read = this.readWord(word);
    return read === word ? literal(word) : read;
  }

  private nextIs(pattern: RegExp): boolean {
    return pattern.test(this.words[this.at] ?? "");
  }

  private keyword(pattern: RegExp, expected: string): string {
    return this.take(pattern, expected).toLowerCase();
  }

  private take(pattern: RegExp, expected: string): string {
    if (!this.nextIs(pattern)) throw this.malformed(expected);
    return this.words[this.at++] ?? "";
  }

  private malformed(expected: string): TreeError {
    const word = this.words[this.at];
    const instead = word === undefined ? "the query ends there" : `found "${this.scalar.isSecret ? "(hidden)" : word}"`;
    const message = `a query is malformed: word ${this.at + 1} must be ${expected}`;
    return fault(
      "invalid-query",
      message,
      [this.scalar.positionOf(this.written, this.index)],
      `${instead}; ${EXAMPLE}`,
    );
  }
}

/** Reads `$[ +Option... exports:a if TEST and|or TEST... ]`, which starts at `index` in its scalar. Throws a `TreeError`. */
export function parseQuery(
  written: string,
  scalar: WrittenScalar,
  index: number,
  readWord: WordReader = String,
  refusesDoubtful: boolean = false,
): Query {
  return new Query(
    written,
    scalar,
    index,
    new QueryReader(written, scalar, index, readWord, refusesDoubtful).question(),
  );
}
