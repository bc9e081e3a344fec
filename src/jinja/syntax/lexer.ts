import type { SourceFile } from "../../base/diagnostics/source.js";
import { isSpace } from "../python/characters.js";
import { unicode } from "../python/unicode.js";
import { syntaxFault } from "./syntax-fault.js";
import type { Whitespace } from "./whitespace.js";

export interface Span {
  readonly start: number;
  readonly end: number;
}

export interface Token {
  readonly type: "text" | "open" | "close" | "name" | "string" | "integer" | "float" | "operator" | "end";
  /** As written, except that `open` and `close` lose their `-` or `+`. */
  readonly text: string;
  readonly at: number;
  /** Where the tag that holds the token opens. */
  readonly tag: number;
}

const OPENING = /\{[{%#][-+]?/g;
const RAW = /\s*raw\s*(-?)%\}/y;
const END_RAW = /\{%[-+]?\s*endraw\s*([-+]?)%\}/g;
const CLOSINGS = { "{{": /-?\}\}/y, "{%": /[-+]?%\}/y };
const WORDS: readonly (readonly [Token["type"], RegExp])[] = [
  ["name", /[A-Za-z_\x80-\uffff][\w\x80-\uffff]*/y],
  ["operator", /\/\/|\*\*|[=!<>]=|[-+/*%~[\](){}<>=.:|,;]/y],
  ["float", /(?<!\.)\d+(?:_\d+)*(?:(?:\.\d+(?:_\d+)*)?e[-+]?\d+(?:_\d+)*|\.\d+(?:_\d+)*)/iy],
  ["integer", /0b(?:_?[01])+|0o(?:_?[0-7])+|0x(?:_?[\da-f])+|[1-9](?:_?\d)*|0(?:_?0)*/iy],
];

function matchAt(pattern: RegExp, text: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(text);
}

/** Yields tokens on demand, so that the first fault in the file is the one reported. */
export class Lexer {
  private readonly text: string;
  private at = 0;
  private tag = 0;

  constructor(
    private readonly source: SourceFile,
    private readonly whitespace: Whitespace,
    private readonly omitted: Span | undefined,
  ) {
    const dropsNewline = !whitespace.keepTrailingNewline && source.text.endsWith("\n");
    this.text = dropsNewline ? source.text.slice(0, -1) : source.text;
  }

  *tokens(): Generator<Token, Token> {
    if (this.omitted) {
      yield* this.textUpTo(this.omitted.start);
      this.at = this.omitted.end;
    }
    for (let match = matchAt(OPENING, this.text, this.at); match; match = matchAt(OPENING, this.text, this.at)) {
      yield* this.textUpTo(this.textEnd(match.index));
      this.tag = match.index;
      this.at = match.index + match[0].length;
      const opening = match[0].slice(0, 2);
      const raw = opening === "{%" ? matchAt(RAW, this.text, this.at) : null;
      if (raw) yield* this.raw(raw);
      else if (opening === "{{" || opening === "{%") yield* this.inside(opening);
      else this.skipComment();
    }
    yield* this.textUpTo(this.text.length);
    return { type: "end", text: "", at: this.text.length, tag: this.tag };
  }

  /** Where the text before the tag at `tag` ends, once the white space that the tag strips is gone. */
  private textEnd(tag: number): number {
    const { text } = this;
    const sign = text[tag + 2];
    const stripsLine = this.whitespace.lstripBlocks && sign !== "+" && text[tag + 1] !== "{";
    if (sign !== "-" && !stripsLine) return tag;
    let end = tag;
    while (end > this.at && isSpace(text.charCodeAt(end - 1)) && (sign === "-" || text[end - 1] !== "\n")) end--;
    const startsLine = end === 0 || text[end - 1] === "\n";
    return sign === "-" || startsLine ? end : tag;
  }

  /** Moves past the end of a block tag or a comment, whose `sign` is what stands before its `%}` or `#}`. */
  private leaveBlock(end: number, sign: string | undefined): void {
    this.moveTo(end, sign === "-");
    const trims = this.whitespace.trimBlocks && sign !== "-" && sign !== "+";
    if (trims && this.text[this.at] === "\n") this.at++;
  }

  private *textUpTo(end: number): Generator<Token> {
    if (end > this.at) yield { type: "text", text: this.text.slice(this.at, end), at: this.at, tag: this.tag };
  }

  private moveTo(at: number, trim: boolean): void {
    this.at = at;
    while (trim && isSpace(this.text.charCodeAt(this.at))) this.at++;
  }

  private skipComment(): void {
    const end = this.text.indexOf("#}", this.at);
    if (end < 0) throw syntaxFault(this.source, this.tag, this.tag, 'a comment opened by "{#" is not closed');
    this.leaveBlock(end + 2, end > this.at ? this.text[end - 1] : undefined);
  }

  private *raw(opening: RegExpExecArray): Generator<Token> {
    this.moveTo(this.at + opening[0].length, opening[1] === "-");
    const end = matchAt(END_RAW, this.text, this.at);
    if (!end) throw syntaxFault(this.source, this.tag, this.tag, '"raw" is not closed', "add {% endraw %}");
    yield* this.textUpTo(this.textEnd(end.index));
    this.leaveBlock(end.index + end[0].length, end[1]);
  }

  private *inside(opening: "{{" | "{%"): Generator<Token> {
    const { tag } = this;
    yield { type: "open", text: opening, at: tag, tag };
    // Inside a dict, `}}` closes braces and not the tag.
    for (let braces = 0; ; ) {
      this.moveTo(this.at, true);
      const { at } = this;
      if (at >= this.text.length) {
        throw syntaxFault(this.source, tag, tag, `a tag opened by "${opening}" is not closed`);
      }
      const closing = braces === 0 ? matchAt(CLOSINGS[opening], this.text, at)?.[0] : undefined;
      if (closing !== undefined) {
        if (opening === "{%") this.leaveBlock(at + closing.length, closing[0]);
        else this.moveTo(at + closing.length, closing.startsWith("-"));
        yield { type: "close", text: closing.slice(-2), at, tag };
        return;
      }
      const token = this.word();
      if (token.text === "{") braces++;
      else if (token.text === "}") braces--;
      this.at += token.text.length;
      yield token;
    }
  }

  private word(): Token {
    const { at, tag, text } = this;
    const quote = text[at];
    if (quote === "'" || quote === '"') {
      let end = at + 1;
      while (end < text.length && text[end] !== quote) end += text[end] === "\\" ? 2 : 1;
      if (end >= text.length) throw syntaxFault(this.source, tag, at, "a string is not closed");
      return { type: "string", text: text.slice(at, end + 1), at, tag };
    }
    for (const [type, pattern] of WORDS) {
      let word = matchAt(pattern, text, at)?.[0];
      if (type === "name" && word && /\W/.test(word)) word = word.match(unicode("^[_\\p{XIDS}]\\p{XIDC}*"))?.[0];
      if (word) return { type, text: word, at, tag };
    }
    throw syntaxFault(this.source, tag, at, "a tag holds a character that Jinja does not know");
  }
}
