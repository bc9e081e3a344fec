import type { Position } from "../base/diagnostics/diagnostic.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { globRegex } from "../base/values/glob.js";
import { pythonRegex } from "../base/values/regex.js";
import { searchWithin } from "../base/values/timed-search.js";

/** How settings, which are plain data, carry a class name that was tagged `!optional`. No class has such a name. */
export const OPTIONAL_PREFIX = "!optional ";

const MATCH_MS = 2000;

/** What a glob or a reference is made of. */
const SYNTAX = /[*?[\]$}>\\]/;

/** A class name that a pattern or a caller gives. */
export interface GivenName {
  readonly written: string;
  readonly positions: readonly Position[];
  /** True where it must not be read as a glob, or for references. */
  readonly isLiteral: boolean;
  /** True under `!optional`, which lets the class be missing. */
  readonly isOptional?: boolean;
}

/** Classes for every node that a glob or a `/regex/` matches. */
export class NodePattern {
  private readonly regex: RegExp;
  private readonly hasGroups: boolean;

  /** Without their `!optional`. */
  readonly classes: readonly string[];

  constructor(
    pattern: string,
    private readonly written: readonly string[],
    /** Where the pattern was written. Empty for one from a Salt stanza. */
    readonly positions: readonly Position[],
  ) {
    this.classes = written.map((name) =>
      name.startsWith(OPTIONAL_PREFIX) ? name.slice(OPTIONAL_PREFIX.length) : name,
    );
    this.hasGroups = /^\/.*\/$/s.test(pattern);
    this.regex = this.hasGroups ? settingRegex(pattern.slice(1, -1), positions) : globRegex(pattern);
    const groups = this.hasGroups ? groupCount(this.regex) : 0;
    for (const [, group] of written.join().matchAll(/\\(\d+)/g)) {
      if (Number(group) <= groups) continue;
      throw fault(
        "invalid-config",
        `a class name uses the group \\${group}, which its pattern does not have`,
        positions,
      );
    }
  }

  /** Undefined when the pattern does not match. */
  classesFor(id: string): GivenName[] | undefined {
    const search = searchWithin(MATCH_MS, this.regex, id.length, () => this.regex.exec(id));
    if (search === undefined) throw fault("limit-exceeded", "a node pattern takes too long to match", this.positions);
    const match = search.result;
    return match === null ? undefined : this.classes.map((name) => this.filledIn(name, match));
  }

  isOptional(name: string): boolean {
    return this.written.includes(OPTIONAL_PREFIX + name);
  }

  /** A minion chooses its id, so text from that never acts as a glob or a reference. */
  private filledIn(name: string, match: RegExpExecArray): GivenName {
    let isLiteral = false;
    const captured = (_: string, number?: string, group: string = number ?? ""): string => {
      const text = (/^\d+$/.test(group) ? match[Number(group)] : match.groups?.[group]) ?? "";
      isLiteral ||= SYNTAX.test(text);
      return text;
    };
    const written = this.hasGroups ? name.replace(/\\(?:(\d+)|g<(\w+)>)/g, captured) : name;
    return { written, positions: this.positions, isLiteral, isOptional: this.isOptional(name) };
  }
}

/** With an empty alternative, a regex matches empty text, and the match has a place for each group. */
function groupCount({ source, flags }: RegExp): number {
  return (new RegExp(`${source}|`, flags).exec("")?.length ?? 1) - 1;
}

export function settingRegex(pattern: string, positions: readonly Position[]): RegExp {
  try {
    return pythonRegex(pattern);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw fault("invalid-config", "a pattern is not a valid regular expression", positions, error.message);
  }
}
