import type { SourceFile } from "../../base/diagnostics/source.js";
import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { LIMITS } from "../../base/values/limits.js";
import { Lexer, type Span, type Token } from "./lexer.js";
import { nestingFault, syntaxFault } from "./syntax-fault.js";
import type { Whitespace } from "./whitespace.js";

/** Keeps the syntax tree of the largest file within a few hundred megabytes. */
const MOST_TOKENS = 1_000_000;

// Names, strings and numbers may be secrets, so a message gives only their kind.
const KINDS: Readonly<Partial<Record<Token["type"], string>>> = {
  name: "a name",
  string: "a string",
  integer: "a number",
  float: "a number",
  text: "text",
  end: "the end of the file",
};

export class TokenStream {
  current: Token;
  /** How deep the syntax tree is at this token. */
  depth = 0;
  private ahead: Token | undefined;
  private count = 0;
  private readonly tokens: Generator<Token, Token>;

  constructor(
    readonly source: SourceFile,
    whitespace: Whitespace,
    omitted: Span | undefined,
  ) {
    this.tokens = new Lexer(source, whitespace, omitted).tokens();
    this.current = this.tokens.next().value;
  }

  peek(): Token {
    this.ahead ??= this.current.type === "end" ? this.current : this.tokens.next().value;
    return this.ahead;
  }

  next(): Token {
    const token = this.current;
    if (++this.count > MOST_TOKENS) {
      const message = `the template has more than ${MOST_TOKENS} tokens`;
      throw fault("limit-exceeded", message, [this.source.position(token.at)]);
    }
    this.current = this.peek();
    this.ahead = undefined;
    return token;
  }

  /** Whether the current token is this keyword or punctuation. */
  is(text: string): boolean {
    return this.current.text === text && this.current.type !== "text";
  }

  accept(text: string): boolean {
    const isThere = this.is(text);
    if (isThere) this.next();
    return isThere;
  }

  acceptPair(first: string, second: string): boolean {
    return this.is(first) && this.peek().text === second && this.accept(first) && this.accept(second);
  }

  expect(text: string): void {
    if (!this.accept(text)) throw this.unexpected(`"${text}"`);
  }

  name(): string {
    if (this.current.type !== "name") throw this.unexpected("a name");
    return this.next().text;
  }

  /** Reads entries with commas between them, up to and including `closing`. */
  separated<Entry>(closing: string, entry: () => Entry): Entry[] {
    const entries: Entry[] = [];
    while (!this.accept(closing)) {
      entries.push(entry());
      if (!this.is(closing) && !this.accept(",")) throw this.unexpected(`"," or "${closing}"`);
    }
    return entries;
  }

  deepen(): void {
    if (++this.depth > LIMITS.nesting) throw nestingFault(this.source, this.current.at);
  }

  /** Runs `parse` one level deeper. */
  nested<Result>(parse: () => Result): Result {
    const { depth } = this;
    this.deepen();
    const result = parse();
    this.depth = depth;
    return result;
  }

  unexpected(wanted: string): TreeError {
    return this.fault(`expected ${wanted}, found ${KINDS[this.current.type] ?? `"${this.current.text}"`}`);
  }

  fault(message: string, token: Token = this.current, help?: string): TreeError {
    return syntaxFault(this.source, token.tag, token.at, message, help);
  }
}
