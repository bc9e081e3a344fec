import type { Position } from "../diagnostics/diagnostic.js";
import { fault } from "../diagnostics/tree-error.js";
import { globRegex } from "../values/glob.js";
import { pythonRegex, searchWithin } from "../values/regex.js";

const MATCH_MS = 2000;

/** Classes for every node that a glob or a `/regex/` matches. */
export class NodePattern {
  private readonly regex: RegExp;
  private readonly hasGroups: boolean;

  constructor(
    pattern: string,
    readonly classes: readonly string[],
    /** Where the pattern was written. Empty for one from a Salt stanza. */
    readonly positions: readonly Position[],
  ) {
    this.hasGroups = /^\/.*\/$/s.test(pattern);
    this.regex = this.hasGroups ? settingRegex(pattern.slice(1, -1), positions) : globRegex(pattern);
    const groups = this.hasGroups
      ? (new RegExp(`${this.regex.source}|`, this.regex.flags).exec("")?.length ?? 1) - 1
      : 0;
    for (const [, group] of classes.join().matchAll(/\\(\d+)/g)) {
      if (Number(group) <= groups) continue;
      throw fault(
        "invalid-config",
        `a class name uses the group \\${group}, which its pattern does not have`,
        positions,
      );
    }
  }

  /** Undefined when the pattern does not match. */
  classesFor(id: string): readonly string[] | undefined {
    const search = searchWithin(MATCH_MS, this.regex, id.length, () => this.regex.exec(id));
    if (search === undefined) throw fault("limit-exceeded", "a node pattern takes too long to match", this.positions);
    const match = search.result;
    if (match === null) return undefined;
    if (!this.hasGroups) return this.classes;
    const group = (_: string, number?: string, name: string = number ?? ""): string =>
      (/^\d+$/.test(name) ? match[Number(name)] : match.groups?.[name]) ?? "";
    return this.classes.map((name) => name.replace(/\\(?:(\d+)|g<(\w+)>)/g, group));
  }
}

export function settingRegex(pattern: string, positions: readonly Position[]): RegExp {
  try {
    return pythonRegex(pattern);
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw fault("invalid-config", "a pattern is not a valid regular expression", positions, error.message);
  }
}
