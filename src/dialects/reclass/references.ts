import { fault, type TreeError } from "../../diagnostics/tree-error.js";
import { parseQuestion } from "../../document/query-syntax.js";
import { checkNesting, fromParts, pushText, type TextOptions } from "../../document/reference-syntax.js";
import { type Part, Query, Reference, type Site, type Unresolved } from "../../document/unresolved.js";

// Each finds the next thing that matters: a doubled backslash before a live token, an escaped token, or a token.
const IN_TEXT = /\\\\(?=\$[{[]|[}\]])|\\?\$[{[]/g;
const IN_REFERENCE = /\\\\(?=\$\{|\})|\\?(?:\$\{|\})|::/g;

// Defaults are reclass-rs's, and it reads them as YAML 1.2.
const NOT_BOOLEANS = /^(?:yes|no|on|off)$/i;

function malformed(message: string, site: Site, written: string): TreeError {
  return fault("reference-syntax", message, [site.position(written)], "put a backslash before it if it is plain text");
}

class Scanner {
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
    return fromParts(this.text, this.options.site, parts);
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
    const { site, readDefault } = this.options;
    checkNesting(depth, site);
    const start = this.at - 2;
    const path: Part[] = [];
    let fallback: Part[] | undefined;
    let fallbackStart = 0;
    for (;;) {
      const token = this.next(IN_REFERENCE, fallback ?? path);
      if (token === "}") break;
      if (token === undefined) throw malformed('a "${" is not closed', site, this.text.slice(start));
      if (token === "${") (fallback ?? path).push(this.reference(depth + 1));
      else if (fallback !== undefined) pushText(fallback, token);
      else [fallback, fallbackStart] = [[], this.at];
    }
    const written = this.text.slice(start, this.at);
    if (path.length === 0) throw malformed("a reference has no path", site, written);
    if (fallback === undefined) return new Reference(written, site, path, undefined);
    const value = fallback.every((part) => typeof part === "string")
      ? readDefault(fallback.join("").replace(NOT_BOOLEANS, "'$&'"))
      : fromParts(this.text.slice(fallbackStart, this.at - 1), site, fallback);
    return new Reference(written, site, path, value);
  }

  private query(): Query {
    const start = this.at - 2;
    const end = this.text.indexOf("]", this.at);
    if (end < 0) throw malformed('a "$[" is not closed', this.options.site, this.text.slice(start));
    this.at = end + 1;
    const written = this.text.slice(start, this.at);
    return new Query(written, this.options.site, parseQuestion(written, this.options.site));
  }
}

export function parseReclassText(text: string, options: TextOptions): Unresolved {
  return /\$[{[]/.test(text) ? new Scanner(text, options).parse() : text;
}
