import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { splitPath } from "../../base/values/path.js";
import { parseQuery } from "../document/query-syntax.js";
import { checkNesting, fromParts, pushText, type TextOptions, type TextParser } from "../document/reference-syntax.js";
import { MalformedQuery, type Part, Reference, UnclosedReference, type Unresolved } from "../document/unresolved.js";

const DEFAULT_MARK = / *\?\? */y;
const QUOTED = /"(?:[^"\\\n]|\\.)*"|'[^'\n]*'(?:'[^'\n]*')*/y;
const BRACE_TEXT = /[^$}\n]*/y;
const OPENED_BRACE = /\$\{\w(?:[\w:-]*\w)?/y;
// Make writes `$< out`, so after a space only a path of several keys counts.
const OPENED = /\$(?:[{<]\w(?:[\w:-]*\w)?|< +[\w-]+(?::[\w-]+)+)/y;
const DEFAULT_TEXT = /[^$>\n]*/y;

// The shell's arithmetic is `$[1+2]`, so text is taken for a query only where it opens as one does, or nearly.
const QUERY_OPENER = String.raw`\$\[\s*(?:if\s|\+[a-z]|ex[a-z]{3,6}[:.]|[a-z]+:[^\s$]+\s+if\s)`;
const LIVE_QUERY = new RegExp(String.raw`(?<!\\)${QUERY_OPENER}`, "i");
const QUERY_HERE = new RegExp(QUERY_OPENER, "iy");
const WHOLE_QUERY = /^\s*\$\[[^\]]*\]\s*$/;

/** The shape of one reference. Defaults are read later, once it is known to be live. */
interface Scanned {
  readonly start: number;
  readonly end: number;
  readonly path: readonly (string | Scanned)[];
  readonly fallback?: string;
}

class SaltclassScanner {
  /** Each `$` is tried once, so that text full of unclosed openers stays linear. */
  private readonly tried = new Map<number, Scanned | undefined>();

  constructor(
    private readonly text: string,
    private readonly angles: boolean,
    private readonly options: TextOptions,
    /** A name, or a word of a query, is never another tool's text. */
    private readonly mayBeForeign: boolean = options.scalar.role !== "name",
  ) {}

  parse(): Unresolved {
    const { text } = this;
    const parts: Part[] = [];
    let done = 0;
    for (let at = text.indexOf("$"); at >= 0; at = text.indexOf("$", Math.max(at + 1, done))) {
      const before = at > done ? text[at - 1] : undefined;
      if (before === "\\" && this.match(QUERY_HERE, at) !== "") {
        pushText(parts, text.slice(done, at - 1));
        done = at;
      }
      const scanned = this.scan(at, 1);
      if (scanned === undefined) {
        // In a secret, that is more likely a part of the password.
        const isText = before === "\\" || before === "$" || this.options.scalar.isSecret;
        const opened = isText ? "" : this.match(this.angles ? OPENED : OPENED_BRACE, at);
        if (opened === "") continue;
        pushText(parts, text.slice(done, at));
        parts.push(new UnclosedReference(opened, this.options.scalar, at, splitPath(opened.slice(2).trim())));
        done = at + opened.length;
        continue;
      }
      pushText(parts, text.slice(done, before === "\\" ? at - 1 : at));
      if (before === "\\" || before === "$") pushText(parts, text.slice(at, scanned.end));
      else parts.push(this.build(scanned));
      done = scanned.end;
    }
    pushText(parts, text.slice(done));
    return fromParts(text, this.options.scalar, parts);
  }

  private build({ start, end, path, fallback }: Scanned): Reference {
    const parts = path.map((part) => (typeof part === "string" ? part : this.build(part)));
    const value = fallback === undefined ? undefined : this.options.readDefault(fallback);
    return new Reference(this.text.slice(start, end), this.options.scalar, start, parts, value, this.mayBeForeign);
  }

  private scan(start: number, depth: number): Scanned | undefined {
    const opener = this.text[start + 1];
    if (opener !== "{" && !(opener === "<" && this.angles)) return undefined;
    if (!this.tried.has(start)) {
      checkNesting(depth, this.options.scalar);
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
    const pathText = /(?:[\p{L}\p{M}\p{N}_:./@+-]|\\:)*/uy;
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

function notWholeValue({ scalar }: TextOptions, index: number): Diagnostic {
  const help = `close it with "]" and give it a key of its own; if it is text, write ${scalar.escaped("$[")}`;
  const positions = [scalar.positionOf("$[", index)];
  return diagnostic("error", "invalid-query", "a query must be the whole of a value", positions, help);
}

function readQuery(text: string, index: number, angles: boolean, options: TextOptions): Unresolved {
  const readWord = (word: string): Unresolved => new SaltclassScanner(word, angles, options, false).parse();
  let faults: readonly Diagnostic[];
  try {
    if (WHOLE_QUERY.test(text)) return parseQuery(text.trim(), options.scalar, index, readWord, true);
    faults = [notWholeValue(options, index)];
  } catch (error) {
    faults = diagnosticsOf(error);
  }
  const slips = faults.map((fault): Diagnostic => ({ ...fault, severity: "warning" }));
  return new MalformedQuery(text, options.scalar, slips, new SaltclassScanner(text, angles, options).parse());
}

export function saltclassParser(angles: boolean): TextParser {
  return (text, options) => {
    const index = text.search(LIVE_QUERY);
    return index < 0 ? new SaltclassScanner(text, angles, options).parse() : readQuery(text, index, angles, options);
  };
}
