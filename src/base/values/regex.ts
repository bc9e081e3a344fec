import { LIMITS } from "./limits.js";

/** What Python's `\s` and `str.isspace` match, as the inside of a character class. */
export const PYTHON_SPACE = "\\t-\\r\\x1c-\\x20\\x85\\xa0\\u1680\\u2000-\\u200a\\u2028\\u2029\\u202f\\u205f\\u3000";

const UNICODE_SETS: Readonly<Record<string, string>> = { d: "\\p{Nd}", w: "\\p{L}\\p{N}_", s: PYTHON_SPACE };
const ASCII_SETS: Readonly<Record<string, string>> = { d: "0-9", w: "A-Za-z0-9_", s: "\\t-\\r " };
const CONTROLS: Readonly<Record<string, number>> = { a: 7, b: 8, t: 9, n: 10, v: 11, f: 12, r: 13 };
const LONGEST_PATTERN = 20_000;

/**
 * A Python pattern as a `RegExp` with the same groups, which matches anywhere as `re.search` does.
 * Throws a `SyntaxError`, which does not quote the pattern, for what is invalid or has no equal in JavaScript.
 */
export function pythonRegex(pattern: string, flags: { ignoreCase?: boolean; multiline?: boolean } = {}): RegExp {
  if (pattern.length > LONGEST_PATTERN) throw new SyntaxError(`it is longer than ${LONGEST_PATTERN} characters`);
  const [inline = ""] = /^(?:\(\?[aimsux]+\))*/.exec(pattern) ?? [];
  const modes = inline + (flags.ignoreCase ? "i" : "") + (flags.multiline ? "m" : "");
  const translator = new Translator(pattern.slice(inline.length));
  try {
    const source = translator.alternatives(modes, 0);
    if (translator.rest !== "") throw new SyntaxError("a parenthesis closes nothing");
    return new RegExp(source, modes.includes("i") ? "iu" : "u");
  } catch (error) {
    throw error instanceof SyntaxError ? new SyntaxError(reasonOf(error).toLowerCase()) : error;
  }
}

/** Why a pattern was refused. JavaScript's own messages quote the pattern first, and it may hold a secret. */
export function reasonOf(error: SyntaxError): string {
  return error.message.split(": ").at(-1) ?? "";
}

function literal(code: number): string {
  const character = code < 128 ? String.fromCharCode(code) : "";
  return /\w/.test(character) && !/\d/.test(character) ? character : `\\u{${code.toString(16)}}`;
}

function setOf(letter: string, modes: string): string {
  return (modes.includes("a") ? ASCII_SETS : UNICODE_SETS)[letter.toLowerCase()] ?? "";
}

function matchesNothing(atom: string): boolean {
  return new RegExp(`^${atom.replace(/\\\d+/g, "(?:)")}`, "u").test("");
}

class Translator {
  private groups = 0;
  private readonly closed = new Set<number>();
  /** Groups that a match may pass by. */
  private readonly optional = new Set<number>();
  private readonly numbers = new Map<string, number>();

  constructor(public rest: string) {}

  alternatives(modes: string, depth: number): string {
    if (depth > LIMITS.nesting) throw new SyntaxError(`groups are nested more than ${LIMITS.nesting} deep`);
    const before = this.groups;
    const branches = [""];
    for (this.skip(modes); this.rest !== "" && !this.rest.startsWith(")"); this.skip(modes)) {
      if (this.take(/^\|/)) branches.push("");
      else branches[branches.length - 1] += this.anchor(modes) ?? this.piece(modes, depth);
    }
    if (branches.length > 1) this.markOptional(before);
    return branches.join("|");
  }

  private markOptional(before: number): void {
    for (let group = before + 1; group <= this.groups; group++) this.optional.add(group);
  }

  private take(pattern: RegExp): RegExpExecArray | null {
    const match = pattern.exec(this.rest);
    if (match) this.rest = this.rest.slice(match[0].length);
    return match;
  }

  private skip(modes: string): void {
    this.take(modes.includes("x") ? /^(?:[ \t-\r]|#[^\n]*|\(\?#[^)]*\))+/ : /^(?:\(\?#[^)]*\))+/);
  }

  private anchor(modes: string): string | undefined {
    const [written] = this.take(/^(?:[$^]|\\[AZbB])/) ?? [];
    if (written === undefined) return undefined;
    if (written === "^" && modes.includes("m")) return "(?<=^|\\n)";
    if (written === "$") return modes.includes("m") ? "(?=\\n|$)" : "(?=\\n?$)";
    if (written === "^" || written === "\\A") return "^";
    if (written === "\\Z") return "$";
    const word = `[${setOf("w", modes)}]`;
    const boundary = `(?<=${word})(?!${word})|(?<!${word})(?=${word})`;
    return written === "\\b" ? `(?:${boundary})` : `(?!${boundary}|^$)`;
  }

  private piece(modes: string, depth: number): string {
    const before = this.groups;
    const atom = this.atom(modes, depth);
    this.skip(modes);
    const [, count, manner] = this.take(/^([*+?]|\{(?:\d+|\d*,\d*)\})([?+]?)/) ?? [];
    if (count === undefined) return atom;
    if (manner === "+") throw new SyntaxError("possessive repeats are not supported");
    if (count !== "?" && this.groups > before) {
      // JavaScript clears groups on each round and drops an empty round. Python does neither.
      if ([...this.optional].some((group) => group > before) || matchesNothing(atom)) {
        throw new SyntaxError("a repeated group that may be skipped or empty cannot capture; write it as (?:...)");
      }
    }
    if (/^(?:[*?]|\{0*[,}])/.test(count)) this.markOptional(before);
    // JavaScript's `?` would leave a group that matches nothing unset, where Python sets it to empty text.
    if (count === "?" && atom.startsWith("(")) return manner === "" ? `(?:${atom}|)` : `(?:|${atom})`;
    return `(?:${atom})${count.replace("{,", "{0,")}${manner}`;
  }

  private atom(modes: string, depth: number): string {
    if (this.take(/^(?:[*+?]|\{(?:\d+|\d*,\d*)\})/)) throw new SyntaxError("there is nothing to repeat");
    if (this.take(/^\./)) return modes.includes("s") ? "[^]" : "[^\\n]";
    if (this.take(/^\[/)) return this.characterClass(modes);
    if (this.take(/^\(/)) return this.group(modes, depth);
    const [, letter] = this.take(/^\\([dws])/i) ?? [];
    if (letter !== undefined) return `[${letter < "a" ? "^" : ""}${setOf(letter, modes)}]`;
    const [, group] = this.take(/^\\(?![0-7]{3})([1-9]\d?)/) ?? [];
    if (group === undefined) return literal(this.character());
    return this.reference(Number(group));
  }

  private reference(group: number): string {
    if (!this.closed.has(group)) throw new SyntaxError("it refers to a group that has not ended");
    if (this.optional.has(group)) throw new SyntaxError("a reference to a group that may be skipped is not supported");
    return `\\${group}`;
  }

  private group(modes: string, depth: number): string {
    const [, reference] = this.take(/^\?P=(\w+)\)/) ?? [];
    if (reference !== undefined) return this.reference(this.numbers.get(reference) ?? -1);
    const [, on, off = ""] = this.take(/^\?([aimsux]*)(?:-([imsx]+))?:/) ?? [];
    const inner = Array.from(modes + (on ?? ""), (mode) => (off.includes(mode) ? "" : mode)).join("");
    if (inner.includes("i") !== modes.includes("i")) throw new SyntaxError("(?i:...) is not supported");
    const opening = on === undefined ? (this.take(/^\?(?:<?[=!]|P<\w+>)/)?.[0] ?? "") : "?:";
    if (opening === "" && this.rest.startsWith("?")) {
      throw new SyntaxError("atomic groups, conditions and flags after the start are not supported");
    }
    const number = opening === "" || opening.startsWith("?P") ? ++this.groups : 0;
    if (opening.startsWith("?P")) this.numbers.set(opening.slice(3, -1), number);
    const body = this.alternatives(inner, depth + 1);
    if (!this.take(/^\)/)) throw new SyntaxError("a parenthesis is not closed");
    this.closed.add(number);
    return `(${opening.replace("?P", "?")}${body})`;
  }

  private characterClass(modes: string): string {
    const negated = this.take(/^\^/) !== null;
    const complements: string[] = [];
    let members = "";
    do {
      if (this.rest === "") throw new SyntaxError("a character class is not closed");
      if (/^\\[dws]-[^\]]/i.test(this.rest)) throw new SyntaxError("a range starts at a class");
      const [, letter] = this.take(/^\\([dws])/i) ?? [];
      if (letter === undefined) {
        members += literal(this.character());
        if (this.take(/^-(?=[^\]])/)) members += `-${literal(this.character())}`;
      } else if (letter < "a") complements.push(`[^${setOf(letter, modes)}]`);
      else members += setOf(letter, modes);
    } while (!this.take(/^\]/));
    if (complements.length === 0) return `[${negated ? "^" : ""}${members}]`;
    return `(?:(?${negated ? "!" : "="}[${members}]|${complements.join("|")})[^])`;
  }

  private character(): number {
    const [, hex, octal] = this.take(/^\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8})|([0-7]{1,3}))/u) ?? [];
    if (hex !== undefined) return Number.parseInt(hex.slice(1), 16);
    if (octal !== undefined) return Number.parseInt(octal, 8);
    const [, control] = this.take(/^\\([abtnvfr])/) ?? [];
    if (control !== undefined) return CONTROLS[control] ?? 0;
    const [, escaped, plain] = this.take(/^(?:\\([^A-Za-z0-9])|([^\\]))/u) ?? [];
    const code = (escaped ?? plain)?.codePointAt(0);
    if (code === undefined) throw new SyntaxError("it holds an unknown or unfinished escape");
    return code;
  }
}
