/**
 * Where an offset stands in a YAML file, told from its tokens alone. The file may be a template, and may be broken:
 * the reader that gives values refuses such a file whole, and an editor is asked about it at every key press.
 */

import { library } from "../../base/libraries/library.js";

/** Stands for each character of a `{{ }}`. It is of Unicode's private area, so that it reads as plain text. */
const PRINTED = "\ue000";

const JINJA_TAG = /\{\{.*?(?:\}\}|$)|\{%[\s\S]*?(?:%\}|(?![\s\S]))|\{#[\s\S]*?(?:#\}|(?![\s\S]))/gm;

/** The lexer's own marks, which are not in the text. */
const MARKS = ["doc-mode", "flow-error-end", "scalar"];

export interface OutlinedScalar {
  /** Inside its quotes. */
  readonly start: number;
  readonly end: number;
  /** With `*` for what a template prints. */
  readonly text: string;
  /** The keys and the list indexes above it. */
  readonly above: readonly (string | number)[];
  /** An `opener` begins a line and has no colon yet, so it may become a key. */
  readonly part: "key" | "value" | "opener";
}

/** A key or a list entry that is still open. In brackets, indentation means nothing. */
interface OpenLevel {
  readonly indent: number;
  step: string | number | undefined;
}

function withoutJinja(text: string): string {
  return text.replace(JINJA_TAG, (tag) => (tag[1] === "{" ? PRINTED.repeat(tag.length) : tag.replace(/./g, " ")));
}

class Outliner {
  private readonly blocks: OpenLevel[] = [];
  private brackets: OpenLevel[] = [];
  private last: (OutlinedScalar & { readonly column: number }) | undefined;
  private isLineBlank = true;
  private isBlockScalarNext = false;
  found: OutlinedScalar | undefined;

  constructor(
    private readonly text: string,
    private readonly offset: number,
  ) {
    const { CST, Lexer } = library("yaml");
    let at = 0;
    let isPlainNext = false;
    for (const token of new Lexer().lex(text)) {
      const type: string = isPlainNext ? "plain-scalar" : (CST.tokenType(token) ?? "");
      isPlainNext = type === "scalar";
      this.take(type, token, at);
      if (!MARKS.includes(type)) at += token.length;
    }
  }

  private take(type: string, token: string, at: number): void {
    if (type === "newline") this.isLineBlank = true;
    else if (type === "flow-error-end") this.brackets = [];
    if (type === "newline" || type === "space" || type === "comment" || MARKS.includes(type)) return;
    const bracket = this.brackets.at(-1);
    if (type.endsWith("-scalar")) this.scalar(token, at, type !== "plain-scalar");
    else if (type === "block-scalar-header") this.isBlockScalarNext = true;
    else if (type === "seq-item-ind") this.entry(this.columnOf(at));
    else if (type === "map-value-ind") this.colon();
    else if (/^flow-\w+-start$/.test(type)) this.brackets.push({ indent: 0, step: token === "[" ? 0 : undefined });
    else if (/^flow-\w+-end$/.test(type)) this.brackets.pop();
    else if (type === "comma" && bracket)
      bracket.step = typeof bracket.step === "number" ? bracket.step + 1 : undefined;
    if (!type.endsWith("-scalar")) this.last = undefined;
    this.isLineBlank = token.endsWith("\n");
  }

  private scalar(token: string, at: number, isQuoted: boolean): void {
    const column = this.columnOf(at);
    const bracket = this.brackets.at(-1);
    const opensLine = bracket === undefined && this.isLineBlank && !this.isBlockScalarNext;
    this.isBlockScalarNext = false;
    if (opensLine) this.closeFrom(column);
    const start = isQuoted ? at + 1 : at;
    const end = at + token.length - (isQuoted && token.length > 1 && token.at(-1) === token[0] ? 1 : 0);
    const text = this.text.slice(start, end).replace(/\ue000+/g, "*");
    const part = opensLine || (bracket !== undefined && bracket.step === undefined) ? "opener" : "value";
    const isWanted = start <= this.offset && this.offset <= end;
    this.last = { start, end, text, part, column, above: isWanted ? this.steps() : [] };
    if (isWanted) this.found = this.last;
  }

  private colon(): void {
    const { last } = this;
    if (last === undefined) return;
    const bracket = this.brackets.at(-1);
    if (bracket === undefined) this.closeFrom(last.column);
    if (this.found === last) this.found = { ...last, part: "key", above: this.steps() };
    if (bracket === undefined) this.blocks.push({ indent: last.column, step: last.text });
    else bracket.step ??= last.text;
  }

  /** A list's entries may be indented just as far as their key. */
  private entry(column: number): void {
    this.closeFrom(column + 1);
    const open = this.blocks.at(-1);
    if (open?.indent === column && typeof open.step === "number") open.step++;
    else this.blocks.push({ indent: column, step: 0 });
  }

  private closeFrom(column: number): void {
    while ((this.blocks.at(-1)?.indent ?? -1) >= column) this.blocks.pop();
  }

  private steps(): (string | number)[] {
    return [...this.blocks, ...this.brackets].flatMap(({ step }) => step ?? []);
  }

  private columnOf(at: number): number {
    return at - (this.text.lastIndexOf("\n", at - 1) + 1);
  }
}

/** Nothing past the offset's line counts, so a fault further down changes nothing. */
export function outlineAt(text: string, offset: number, isTemplate: boolean): OutlinedScalar | undefined {
  const lineEnd = text.indexOf("\n", offset);
  const head = lineEnd < 0 ? text : text.slice(0, lineEnd);
  return new Outliner(isTemplate ? withoutJinja(head) : head, offset).found;
}
