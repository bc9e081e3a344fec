import type { Cache, Caches } from "../../base/caches.js";
import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fingerprint } from "../../base/values/equality.js";
import type { Lookup } from "../../base/values/lookup.js";
import { EMPTY_MAP, isMap, type ValueMap } from "../../base/values/value.js";
import type { TopEntry } from "../../pillar/top-file.js";
import { compileTarget, MATCHER_NAMES } from "../salt/matchers/compile.js";
import { type Minion, type Target, TargetError } from "../salt/matchers/target.js";

/** Whether a target matches a minion. `unknown` happens only in a report. */
export interface Verdict {
  readonly outcome: "matches" | "differs" | "unknown" | "fails";
  readonly diagnostic?: Diagnostic | undefined;
}

const MATCHES: Verdict = { outcome: "matches" };
const DIFFERS: Verdict = { outcome: "differs" };
const TARGET_BYTES = 1500;

function usesNodegroups({ matcher, target }: TopEntry): boolean {
  return matcher === "nodegroup" || target.written.includes("N@");
}

function failed(error: TargetError, { matcher, target }: TopEntry): Verdict {
  const isUnknown = error.reason === "unknown-value";
  const code = isUnknown ? "salt-function" : error.reason === "too-slow" ? "limit-exceeded" : "invalid-document";
  const help = MATCHER_NAMES.includes(matcher)
    ? undefined
    : (didYouMean(matcher, MATCHER_NAMES) ?? `the matchers are ${MATCHER_NAMES.join(", ")}`);
  const found = diagnostic("error", code, error.message, target.positions(), help);
  return { outcome: isUnknown ? "unknown" : "fails", diagnostic: found };
}

/** Judges the targets of top files, and reads each only once. */
export class Targets {
  /** By their text, since a top that is a template gives new entries for many minions. */
  private readonly compiled: Cache<string, Target>;
  private readonly byEntry = new WeakMap<TopEntry, Target>();

  constructor(caches: Caches) {
    this.compiled = caches.create("targets");
  }

  /** Nodegroups come from `opts`: those of the settings, or else the master's. */
  judge(entry: TopEntry, minion: Minion & { readonly opts: Lookup }): Verdict {
    try {
      const target = this.byEntry.get(entry) ?? this.compile(entry, minion.opts);
      const verdict = target.matches(minion) ? MATCHES : DIFFERS;
      if (target.flaw === undefined) return verdict;
      const help = usesNodegroups(entry)
        ? "nodegroups are set in pillarclass.yml, as in the master's configuration"
        : "Salt only logs this, and takes it for no match";
      return {
        ...verdict,
        diagnostic: diagnostic("warning", "unused-target", target.flaw, entry.target.positions(), help),
      };
    } catch (error) {
      if (error instanceof TargetError) return failed(error, entry);
      throw error;
    }
  }

  private compile(entry: TopEntry, opts: Lookup): Target {
    const given = usesNodegroups(entry) ? opts.get("nodegroups") : undefined;
    const nodegroups: ValueMap = isMap(given) ? given : EMPTY_MAP;
    const key = fingerprint([entry.matcher, entry.expression, nodegroups]);
    const target =
      this.compiled.get(key) ??
      this.compiled.set(
        key,
        compileTarget(entry.expression, entry.matcher, nodegroups),
        TARGET_BYTES + 20 * key.length,
      );
    if (!usesNodegroups(entry)) this.byEntry.set(entry, target);
    return target;
  }
}
