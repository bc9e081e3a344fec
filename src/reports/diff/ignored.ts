import { splitPath } from "../../base/values/path.js";
import { isList, isScalar, type Key, type Value } from "../../base/values/value.js";
import type { Metadata } from "../../model/settings.js";
import { KeyPattern } from "../key-pattern.js";
import type { Change } from "./compare.js";
import { type NodeSection, SECTIONS } from "./difference.js";

const HIGHSTATE = "highstate";

/** The section that a path names, by itself or inside the metadata. */
function sectionAt(path: string, metadata: Metadata | undefined): NodeSection | undefined {
  const [first, ...rest] = splitPath(path);
  const name = first === metadata?.key ? rest.join(":") : path;
  if (name === metadata?.statesKey) return "states";
  // A plain pillar has no states, so there the word is a key like any other.
  if (name === "states" && metadata === undefined) return undefined;
  return SECTIONS.find((section) => section !== "pillars" && section === name);
}

/** What `--ignore` leaves out of a comparison. */
export class Ignored {
  readonly sections: readonly NodeSection[];
  /** Whether the states are left uncompiled, and with them all that changes on the machines. */
  readonly highstate: boolean;
  private readonly patterns: readonly KeyPattern[];
  /** Maps that held nothing but ignored keys. */
  private readonly emptied = new WeakSet<object>();

  /** A pillar key that is named like a section is `pillars:classes`, as the report prints it. */
  constructor(paths: readonly string[], metadata: Metadata | undefined) {
    const named = paths.map((path) => sectionAt(path, metadata));
    const ignoresMetadata = metadata !== undefined && paths.includes(metadata.key);
    this.sections = SECTIONS.filter(
      (section) => section === "pillars" || !(ignoresMetadata || named.includes(section)),
    );
    this.highstate = paths.includes(HIGHSTATE);
    const keys = paths.filter((path, index) => named[index] === undefined && path !== HIGHSTATE);
    this.patterns = keys.map(
      (path) => new KeyPattern(path.replace(/^pillars:(?=(?:environment|classes|states|highstate)$)/, "")),
    );
  }

  /** The pillars less the ignored keys. */
  without(pillars: Value): Value {
    return this.prune(pillars, this.patterns, 0);
  }

  /** Whether a change is only that of a map which came or went with its ignored keys. */
  covers(change: Change): boolean {
    if (change.kind === "added") return this.isEmptied(change.after);
    return change.kind === "removed" && this.isEmptied(change.before);
  }

  private isEmptied(value: Value): boolean {
    return !isScalar(value) && this.emptied.has(value);
  }

  private prune(value: Value, patterns: readonly KeyPattern[], depth: number): Value {
    if (patterns.length === 0 || isScalar(value)) return value;
    const kept = new Map<Key, Value>();
    let isTouched = false;
    for (const [key, item] of value.entries()) {
      const matching = patterns.filter((pattern) => pattern.accepts(depth, key));
      const isIgnored = matching.some(({ parts }) => parts.length === depth + 1);
      const rest = isIgnored ? undefined : this.prune(item, matching, depth + 1);
      isTouched ||= rest !== item;
      if (rest !== undefined) kept.set(key, rest);
    }
    if (!isTouched) return value;
    const pruned = isList(value) ? [...kept.values()] : kept;
    if ([...kept.values()].every((item) => this.isEmptied(item))) this.emptied.add(pruned);
    return pruned;
  }
}
