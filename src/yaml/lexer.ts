/**
 * `yaml`'s lexer, bent to split a text as libyaml does. Salt reads with libyaml, which takes more than the standard:
 *
 *     text: 'one          quoted text, `[ ]` and `{ }` may go on at any indentation
 *     two'
 *     tar: [-f, -]        a lone dash inside brackets is text
 *     keys: [?a]          a `?` inside brackets opens a key, even with no space after it
 *     *name: 1            the name of an alias or an anchor ends at a colon
 *     motd:               the header of a block may stand at the margin of its key
 *     |
 *
 * `yaml` has no option for any of these, so this reaches into its lexer. The tests beside Salt's loader hold the result.
 */
import type { Parser } from "yaml";
import { library } from "../base/libraries/library.js";

type Lexing<Result> = Generator<string, Result>;

/** The members of `yaml`'s `Lexer` that its types call private. */
interface Internals {
  /** The least indentation at which the current value can go on. */
  indentNext: number;
  flowLevel: number;
  lex(text: string): Iterable<string>;
  charAt(ahead: number): string | undefined;
  pushCount(count: number): Lexing<number>;
  pushIndicators(): Lexing<number>;
  pushUntil(isEnd: (character: string | undefined) => boolean): Lexing<number>;
  parseQuotedScalar(): Lexing<unknown>;
  parseFlowCollection(): Lexing<unknown>;
}

/** YAML 1.1 has these three as well. */
const OTHER_LINE_BREAK = /[\x85\u2028\u2029]/g;
const LONE_DASH = /(?<=[\s[{,:])-(?=[,\]}])/g;
/** A control character, which no text that gets this far holds. */
const DASH_STAND_IN = "\x01";

function newLexer(): Internals {
  const lexer = new (library("yaml").Lexer)() as unknown as Internals;
  const standard = Object.getPrototypeOf(lexer) as Internals;
  for (const name of ["parseQuotedScalar", "parseFlowCollection"] as const) {
    lexer[name] = function* atAnyIndentation() {
      const { indentNext } = lexer;
      lexer.indentNext = 0;
      const next = yield* standard[name].call(lexer);
      lexer.indentNext = indentNext;
      return next;
    };
  }
  lexer.pushIndicators = function* withBareQuestionMarks() {
    let count = yield* standard.pushIndicators.call(lexer);
    while (lexer.flowLevel > 0 && lexer.charAt(0) === "?") {
      count += (yield* lexer.pushCount(1)) + (yield* standard.pushIndicators.call(lexer));
    }
    return count;
  };
  lexer.pushUntil = (isEnd) => {
    const isName = lexer.charAt(0) === "*" || lexer.charAt(0) === "&";
    return standard.pushUntil.call(lexer, (character) => isEnd(character) || (isName && character === ":"));
  };
  return lexer;
}

/** The lexemes of a text. Each must be given to `parser` before the next is asked for. */
export function* lex(text: string, parser: Parser): Iterable<string> {
  const lexer = newLexer();
  const masked = text.replace(OTHER_LINE_BREAK, "\n").replace(LONE_DASH, DASH_STAND_IN);
  const isMasked = masked !== text;
  // The lexer takes the indentation of a line such as `#comment` for the block's. A value below that comment then
  // swallows the lines after it, in a list with no error. So each comment line gives back the indentation before it.
  let indentAtLineStart: number | undefined;
  for (const lexeme of lexer.lex(masked)) {
    if (indentAtLineStart !== undefined && /^[#|>]/.test(lexeme)) {
      lexer.indentNext = indentAtLineStart;
      // Half a column puts a block's header under a key at its own margin, and under no key that is further in.
      if (!lexeme.startsWith("#")) (parser as unknown as { indent: number }).indent += 0.5;
    }
    if (lexeme === "\n") indentAtLineStart = lexer.indentNext;
    else if (!lexeme.startsWith(" ")) indentAtLineStart = undefined;
    yield isMasked ? lexeme.replaceAll(DASH_STAND_IN, "-") : lexeme;
  }
}
