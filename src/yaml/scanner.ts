import type { Scalar } from "../base/values/value.js";
import { blockScalar } from "./block-scalar.js";
import type { Extents } from "./places.js";
import { doubleQuoted, foldBlanks, singleQuoted } from "./quoted-scalar.js";
import { type Flavour, plainScalar } from "./scalars.js";

/** Thrown at anything that the fast path leaves to `yaml`. It is no `Error`, since nobody needs its stack. */
export class Declined {}

// The scanning is done by patterns, as they run at full speed from a cold start, where a loop is still interpreted.
// None of them takes a tab or an unusual space for a separator, so a file that has one there is declined.
const pattern = (source: string): RegExp => new RegExp(source, "y");

/** An unquoted scalar on one line, from its second character. It stops at ": ", at " #" and at any of `stops`. */
function restOfPlain(stops: string): string {
  const word = `[^\\s:${stops}]*`;
  const colon = `:(?=[^\\s${stops}])`;
  return `${word}(?:(?:${colon}| +(?=[^\\s#:${stops}]|${colon}))${word})*`;
}

const BRACKETS = ",[\\]{}";
const NOT_AN_INDICATOR = `[^\\s\\-?:#&*!|>'"%@\`${BRACKETS}]`;
const PLAIN = pattern(`(?:${NOT_AN_INDICATOR}|[-?:](?=\\S))${restOfPlain("")}`);
const PLAIN_IN_BRACKETS = pattern(`(?:${NOT_AN_INDICATOR}|-(?=[^\\s${BRACKETS}]))${restOfPlain(BRACKETS)}`);
const PLAIN_CONTINUED = pattern(`(?:[^\\s#:]|:(?=\\S))${restOfPlain("")}`);

const SINGLE_QUOTED = /'[^']*(?:''[^']*)*'(?!')/y;
const DOUBLE_QUOTED =
  /"[^"\\]*(?:\\(?:[0abefnrtv "/\\]|x[\da-fA-F]{2}|u(?![dD][89a-fA-F])[\da-fA-F]{4}|\n(?! *\n))[^"\\]*)*"/y;

/** A header, then empty lines, then the margin of a line of text. */
const BLOCK_START = /[|>](?:[-+]?([1-9])?|([1-9])[-+])(?: +#[^\n]*| *)\n+( +)[^ \t\n]/y;

const COLON = / *:(?: +|(?=\n)|$)/y;
const DASH = /-(?: +|(?=\n)|$)/y;
const PROPERTY = /[&!][\w-]+(?: +|(?=\n)|$)/y;
const ALIAS = /\*[\w-]+(?![^\s,\]}])/y;

const BLANKS = "[ \\n]*(?:(?<![^ \\n])#[^\\n]*[ \\n]*)*";
const BLANKS_AND_COMMENTS = pattern(BLANKS);
const TO_NEXT_LINE = pattern(` *(?:(?<= )#[^\\n]*)?(?:\\n${BLANKS}|$)`);
const DOCUMENT_START = /(?<![^\n])---(?=[ \n]|$)/y;

/** `yaml` refuses a key of more than 1024 characters. */
const LONGEST_KEY = 1000;

/** The fast path's place in a text. It reads scalars and punctuation, and knows nothing of what they build. */
export class YamlScanner {
  at = 0;
  /** The column of the first thing on this line, or of what follows a list's dash. At the end of the text, -1. */
  indent = 0;

  constructor(
    private readonly text: string,
    private readonly flavour: Flavour,
    private readonly extents: Extents,
  ) {}

  /** The next character, or "" at the end. */
  peek(): string {
    return this.text.charAt(this.at);
  }

  /** Moves to the document's first content. Declines a text with any marker but an opening `---`. */
  openDocument(): void {
    this.skip(BLANKS_AND_COMMENTS);
    if (this.skip(DOCUMENT_START)) this.nextLine();
    else this.measureIndent();
    const markers = /^(?:---|\.\.\.)/gm;
    markers.lastIndex = this.at;
    if (markers.test(this.text)) throw new Declined();
  }

  atLineEnd(): boolean {
    const next = this.peek();
    return next === "\n" || next === "#" || next === "";
  }

  /** Moves to the next line that has content. The rest of this one must be blank, or a comment. */
  nextLine(): void {
    this.expect(TO_NEXT_LINE);
    this.measureIndent();
  }

  /** Skips blanks inside brackets, where indentation does not count. Gives the next character. */
  nextInBrackets(): string {
    this.skip(BLANKS_AND_COMMENTS);
    return this.peek();
  }

  atDash(): boolean {
    DASH.lastIndex = this.at;
    return this.peek() === "-" && DASH.test(this.text);
  }

  takeDash(): void {
    const from = this.at;
    this.expect(DASH);
    this.indent += this.at - from;
  }

  /** Whether a key and its colon are next. */
  atKey(): boolean {
    const from = this.at;
    const next = this.peek();
    const key = next === "'" ? SINGLE_QUOTED : next === '"' ? DOUBLE_QUOTED : PLAIN;
    const isKey = this.skip(key) && this.skip(COLON);
    this.at = from;
    return isKey;
  }

  /** A key, with its colon and the spaces after it. */
  takeKey(inBrackets: boolean): Scalar {
    const from = this.at;
    const isQuoted = this.atQuote();
    const key = isQuoted ? this.takeQuoted() : this.takePlain(inBrackets);
    if (isQuoted && this.text.slice(from, this.at).includes("\n")) throw new Declined();
    // As in JSON, no space is needed between a quoted key in brackets and its value.
    if (inBrackets && this.peek() === ":" && isQuoted) this.at++;
    else this.expect(COLON);
    if (this.at - from > LONGEST_KEY) throw new Declined();
    return key;
  }

  /** The name of an anchor, or a whole tag, if one with this sign is next. */
  takeProperty(sign: "&" | "!"): string | undefined {
    if (this.peek() !== sign) return undefined;
    const from = sign === "&" ? this.at + 1 : this.at;
    this.expect(PROPERTY);
    return this.text.slice(from, this.at).trimEnd();
  }

  takeAlias(): string {
    return this.take(ALIAS).slice(1);
  }

  atQuote(offset: number = this.at): boolean {
    const next = this.text.charAt(offset);
    return next === "'" || next === '"';
  }

  /** Its further lines may have any indentation. */
  takeQuoted(): string {
    const isSingle = this.peek() === "'";
    const written = this.take(isSingle ? SINGLE_QUOTED : DOUBLE_QUOTED).slice(1, -1);
    if (written.includes("\n") && written.includes("\t")) throw new Declined();
    return isSingle ? singleQuoted(written) : doubleQuoted(written);
  }

  /** An unquoted scalar that ends on this line. */
  takePlain(inBrackets: boolean): Scalar {
    return plainScalar(this.take(inBrackets ? PLAIN_IN_BRACKETS : PLAIN), this.flavour);
  }

  /** An unquoted scalar, which goes on over the lines that are indented by more than `outer`. Ends at the next line. */
  takePlainLines(outer: number): Scalar {
    const start = this.at;
    this.expect(PLAIN);
    let end = this.at;
    let text = this.text.slice(start, end);
    for (this.nextLine(); this.indent > outer; this.nextLine()) {
      const from = this.at;
      const blanks = this.text.slice(end, from);
      if (blanks.includes("#")) throw new Declined();
      this.expect(PLAIN_CONTINUED);
      end = this.at;
      text += foldBlanks(blanks) + this.text.slice(from, end);
    }
    this.extents.add(start, end);
    return plainScalar(text, this.flavour);
  }

  /** A `|` or `>` block that has some text, in a collection indented by `outer`. */
  takeBlockScalar(outer: number): string {
    BLOCK_START.lastIndex = this.at;
    const [, stepLast, stepFirst, margin = ""] = BLOCK_START.exec(this.text) ?? [];
    if (outer < 0 || margin.length < outer + Number(stepLast ?? stepFirst ?? 1)) throw new Declined();
    const { text, end } = blockScalar(this.text, this.at, outer);
    this.extents.add(this.at, end);
    this.at = end;
    return text;
  }

  private take(token: RegExp): string {
    const from = this.at;
    this.expect(token);
    this.extents.add(from, this.at);
    return this.text.slice(from, this.at);
  }

  private expect(token: RegExp): void {
    if (!this.skip(token)) throw new Declined();
  }

  private skip(token: RegExp): boolean {
    token.lastIndex = this.at;
    if (!token.test(this.text)) return false;
    this.at = token.lastIndex;
    return true;
  }

  private measureIndent(): void {
    this.indent = this.at === this.text.length ? -1 : this.at - this.text.lastIndexOf("\n", this.at) - 1;
  }
}
