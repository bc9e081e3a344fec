import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { parseQuery } from "../document/query-syntax.js";
import { checkNesting, fromParts, pushText, type TextOptions, type TextParser } from "../document/reference-syntax.js";
import { type Part, type Query, Reference, type Unresolved } from "../document/unresolved.js";

const DEFAULT_MARK = / *\?\? */y;
const QUOTED = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'(?:'[^'\n]*')*/y;
const BRACE_TEXT = /[^$}\n]*/y;
const DEFAULT_TEXT = /[^$>\n]*/y;

// The shell's arithmetic is `$[1+2]`, so only a whole value that opens as a query does is tried as one.
const WHOLE_QUERY = /^\s*\$\[\s*(?:exports:|if\s|\+[a-z])[^\]]*\]\s*$/i;

/** The shape of one reference. Defaults are read later, once it is known to be live. */
interface Scanned {
  readonly start: number;
  readonly end: number;
  readonly path: readonly (string | Scanned)[];
  readonly fallback?: string;
}

class Scanner {
  /** Each `$` is tried once, so that text full of unclosed openers stays linear. */
  private readonly tried = new Map<number, Scanned | undefined>();

  constructor(
    private readonly text: string,
    private readonly angles: boolean,
    private readonly options: TextOptions,
  ) {}

  parse(): Unresolved {
    const { text } = this;
    const parts: Part[] = [];
    let done = 0;
    for (let at = text.indexOf("$"); at >= 0; at = text.indexOf("$", Math.max(at + 1, done))) {
      const scanned = this.scan(at, 1);
      if (scanned === undefined) continue;
      const before = at > done ? text[at - 1] : undefined;
      pushText(parts, text.slice(done, before === "\\" ? at - 1 : at));
      if (before === "\\" || before === "$") pushText(parts, text.slice(at, scanned.end));
      else parts.push(this.build(scanned));
      done = scanned.end;
    }
    pushText(parts, text.slice(done));
    return fromParts(text, this.options.site, parts);
  }

  private build({ start, end, path, fallback }: Scanned): Reference {
    const parts = path.map((part) => (typeof part === "string" ? part : this.build(part)));
    const value = fallback === undefined ? undefined : this.options.readDefault(fallback);
    return new Reference(this.text.slice(start, end), this.options.site, start, parts, value);
  }

  private scan(start: number, depth: number): Scanned | undefined {
    const opener = this.text[start + 1];
    if (opener !== "{" && !(opener === "<" && this.angles)) return undefined;
    if (!this.tried.has(start)) {
      checkNesting(depth, this.options.site);
      this.tried.set(start, opener === "{" ? this.scanBraces(start, depth) : this.scanAngles(start, depth));
    }
    return this.tried.get(start);
  }

  private scanBraces(start: number, depth: number): Scanned | undefined {
    const { path, end } = this.scanUntil(BRACE_TEXT, start + 2, depth);
    return this.text[end] === "}" && end > start + 2 ? { start, end: end + 1, path } : undefined;
  }

  /** Make, CMake, XML and regexes use `$<` too, so only what looks like a path counts. */
  private scanAngles(start: number, depth: number): Scanned | undefined {
    // At module level, their Unicode classes would slow every start.
    const pathStart = /[\p{L}\p{N}_$]/uy;
    const pathText = /[\p{L}\p{M}\p{N}_:./@+-]*/uy;
    if (this.match(pathStart, start + 2) === "") return undefined;
    const path: (string | Scanned)[] = [];
    let at = start + 2;
    for (;;) {
      const run = this.match(pathText, at);
      path.push(run);
      at += run.length;
      if (this.text[at] !== "$") break;
      const inner = this.scan(at, depth + 1);
      if (inner === undefined) return undefined;
      path.push(inner);
      at = inner.end;
    }
    if (this.text[at] === ">") return { start, end: at + 1, path };
    const from = at + this.match(DEFAULT_MARK, at).length;
    if (from === at) return undefined;
    const { end } = this.scanUntil(DEFAULT_TEXT, from + this.match(QUOTED, from).length, depth);
    return this.text[end] === ">" ? { start, end: end + 1, path, fallback: this.text.slice(from, end) } : undefined;
  }

  /** Runs of `ordinary` text and nested references, up to the first character that is neither. */
  private scanUntil(ordinary: RegExp, from: number, depth: number): { path: (string | Scanned)[]; end: number } {
    const path: (string | Scanned)[] = [];
    for (let at = from; ; ) {
      const run = this.match(ordinary, at);
      path.push(run);
      at += run.length;
      if (this.text[at] !== "$") return { path, end: at };
      const inner = this.scan(at, depth + 1);
      path.push(inner ?? "$");
      at = inner?.end ?? at + 1;
    }
  }

  private match(sticky: RegExp, at: number): string {
    sticky.lastIndex = at;
    return sticky.exec(this.text)?.[0] ?? "";
  }
}

/** Undefined, with a note, for text that only looks like a query. */
function tryQuery(text: string, angles: boolean, options: TextOptions): Query | undefined {
  const readWord = (word: string): Unresolved => new Scanner(word, angles, options).parse();
  try {
    return parseQuery(text.trim(), options.site, text.indexOf("$"), readWord);
  } catch (error) {
    for (const found of diagnosticsOf(error)) {
      options.note({ ...found, severity: "warning" });
    }
    return undefined;
  }
}

export function saltclassParser(angles: boolean): TextParser {
  return (text, options) => {
    const query = WHOLE_QUERY.test(text) ? tryQuery(text, angles, options) : undefined;
    return query ?? new Scanner(text, angles, options).parse();
  };
}
