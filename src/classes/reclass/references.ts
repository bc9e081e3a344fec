import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { parseQuery } from "../document/query-syntax.js";
import { checkNesting, fromParts, pushText, type TextOptions } from "../document/reference-syntax.js";
import { type Part, type Query, Reference, type Unresolved } from "../document/unresolved.js";
import type { WrittenScalar } from "../document/written-scalar.js";

// Each finds the next thing that matters: a doubled backslash before a live token, an escaped token, or a token.
const IN_TEXT = /\\\\(?=\$[{[]|[}\]])|\\?\$[{[]/g;
const IN_REFERENCE = /\\\\(?=\$\{|\})|\\?(?:\$\{|\})|::/g;

// Defaults are reclass-rs's, and it reads them as YAML 1.2.
const NOT_BOOLEANS = /^(?:yes|no|on|off)$/i;

function malformed(message: string, scalar: WrittenScalar, written: string, index: number): TreeError {
  const help = "put a backslash before it if it is plain text";
  return fault("reference-syntax", message, [scalar.positionOf(written, index)], help);
}

class ReclassScanner {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly options: TextOptions,
  ) {}

  parse(): Unresolved {
    const parts: Part[] = [];
    for (let token = this.next(IN_TEXT, parts); token !== undefined; token = this.next(IN_TEXT, parts)) {
      parts.push(token === "${" ? this.reference(1) : this.query());
    }
    return fromParts(this.text, this.options.scalar, parts);
  }

  /** Adds text to `parts` up to the next live token, and gives that. */
  private next(tokens: RegExp, parts: Part[]): string | undefined {
    for (;;) {
      const from = this.at;
      tokens.lastIndex = from;
      const match = tokens.exec(this.text);
      pushText(parts, this.text.slice(this.at, match?.index));
      if (match === null) return undefined;
      this.at = tokens.lastIndex;
      if (!match[0].startsWith("\\")) return match[0];
      // Outside a reference, reclass halves the backslashes before a closer only where they open a run of text.
      const stays = tokens === IN_TEXT && match[0] === "\\\\" && this.text[this.at] !== "$" && match.index > from;
      pushText(parts, stays ? match[0] : match[0].slice(1));
    }
  }

  private reference(depth: number): Reference {
    const { scalar } = this.options;
    checkNesting(depth, scalar);
    const start = this.at - 2;
    const path: Part[] = [];
    let fallback: Part[] | undefined;
    let fallbackStart = 0;
    for (;;) {
      const token = this.next(IN_REFERENCE, fallback ?? path);
      if (token === "}") break;
      if (token === undefined) throw malformed('a "${" is not closed', scalar, this.text.slice(start), start);
      if (token === "${") (fallback ?? path).push(this.reference(depth + 1));
      else if (fallback !== undefined) pushText(fallback, token);
      else {
        fallback = [];
        fallbackStart = this.at;
      }
    }
    const written = this.text.slice(start, this.at);
    if (path.length === 0) throw malformed("a reference has no path", scalar, written, start);
    const value = fallback && this.defaultOf(fallback, this.text.slice(fallbackStart, this.at - 1));
    return new Reference(written, scalar, start, path, value);
  }

  private defaultOf(parts: readonly Part[], written: string): Unresolved {
    if (parts.some((part) => typeof part !== "string")) return fromParts(written, this.options.scalar, parts);
    const text = parts.join("");
    // What was escaped is plain text by now, and a second reading would bring it to life.
    const hadEscapes = text !== written;
    return this.options.readDefault(text.replace(NOT_BOOLEANS, "'$&'"), hadEscapes);
  }

  private query(): Query {
    const start = this.at - 2;
    const end = this.text.indexOf("]", this.at);
    if (end < 0) throw malformed('a "$[" is not closed', this.options.scalar, this.text.slice(start), start);
    this.at = end + 1;
    return parseQuery(this.text.slice(start, this.at), this.options.scalar, start);
  }
}

export function parseReclassText(text: string, options: TextOptions): Unresolved {
  return /\$[{[]/.test(text) ? new ReclassScanner(text, options).parse() : text;
}
