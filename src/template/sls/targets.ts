import type { Cache, Caches } from "../../base/caches.js";
import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fingerprint } from "../../base/values/equality.js";
import type { Lookup } from "../../base/values/lookup.js";
import { EMPTY_MAP, isMap, type Key, type ValueMap } from "../../base/values/value.js";
import { compileTarget, MATCHER_NAMES } from "../salt/matchers/compile.js";
import { type DataTest, type MinionFacts, type Target, TargetError } from "../salt/matchers/target.js";
import { TargetIndex } from "../salt/matchers/target-index.js";

/** A target as a top file has it. */
export interface WrittenTarget {
  readonly matcher: string;
  readonly expression: Key;
  readonly target: { readonly written: string; positions(): readonly Position[] };
}

/** Nodegroups come from `opts`. */
export interface TargetedMinion extends MinionFacts {
  readonly opts: Lookup;
}

/** Whether a target matches a minion. `unknown` happens only in a report. */
export interface TargetVerdict {
  readonly outcome: "matches" | "differs" | "unknown" | "fails";
  readonly diagnostic?: Diagnostic | undefined;
}

/** Something that holds for as long as the nodegroups are the same. They are undefined where it uses none. */
interface UnderNodegroups<Result> {
  readonly nodegroups: ValueMap | undefined;
  readonly result: Result;
}

const MATCHES: TargetVerdict = { outcome: "matches" };
const DIFFERS: TargetVerdict = { outcome: "differs" };
const TARGET_BYTES = 1500;

/** Fewer targets than this are judged faster than they are looked up. */
const FEWEST_TO_INDEX = 50;

function usesNodegroups({ matcher, target }: WrittenTarget): boolean {
  return matcher === "nodegroup" || target.written.includes("N@");
}

function nodegroupsOf({ opts }: TargetedMinion): ValueMap {
  const given = opts.get("nodegroups");
  return isMap(given) && given.size > 0 ? given : EMPTY_MAP;
}

function ifCurrent<Result>(known: UnderNodegroups<Result> | undefined, minion: TargetedMinion): Result | undefined {
  return known?.nodegroups === undefined || known.nodegroups === nodegroupsOf(minion) ? known?.result : undefined;
}

function failed(error: TargetError, { matcher, target }: WrittenTarget): TargetVerdict {
  const readsUnknown = error.reason === "unknown-value";
  const code = readsUnknown ? "salt-function" : error.reason === "too-slow" ? "limit-exceeded" : "invalid-target";
  const help = MATCHER_NAMES.includes(matcher)
    ? undefined
    : (didYouMean(matcher, MATCHER_NAMES) ?? `the matchers are ${MATCHER_NAMES.join(", ")}`);
  return {
    outcome: readsUnknown ? "unknown" : "fails",
    diagnostic: diagnostic("error", code, error.message, target.positions(), help),
  };
}

function flawed(flaw: string, { matcher, target }: WrittenTarget): Diagnostic {
  const help = "Salt only logs this, and takes it for no match";
  if (matcher === "nodegroup" && target.written.startsWith("N@")) {
    const message = 'under "match: nodegroup" a group goes by its bare name, and "N@" is for compound targets';
    return diagnostic("warning", "invalid-target", message, target.positions(), `write "${target.written.slice(2)}"`);
  }
  const groupHelp = "nodegroups are an option of the master, which pillarclass.yml repeats";
  return diagnostic(
    "warning",
    "invalid-target",
    flaw,
    target.positions(),
    /not defined$/.test(flaw) ? groupHelp : help,
  );
}

/** Judges the targets of top files, and reads each only once. */
export class Targets {
  /** By their text, since a top that is a template gives new entries for many minions. */
  private readonly byText: Cache<string, Target>;
  private readonly byEntry = new WeakMap<WrittenTarget, UnderNodegroups<Target>>();
  private readonly indexes = new WeakMap<readonly WrittenTarget[], UnderNodegroups<TargetIndex>>();

  constructor(caches: Caches) {
    this.byText = caches.create("targets");
  }

  /** The entries that need judging, in their order. None of the others matches, or is malformed. */
  candidates<Entry extends WrittenTarget>(entries: readonly Entry[], minion: TargetedMinion): readonly Entry[] {
    if (entries.length < FEWEST_TO_INDEX) return entries;
    let index = ifCurrent(this.indexes.get(entries), minion);
    if (index === undefined) {
      const targets = entries.map((entry) => this.compiledIfValid(entry, minion));
      index = new TargetIndex(targets.map((target) => (target?.flaw === undefined ? target?.need : undefined)));
      const nodegroups = entries.some(usesNodegroups) ? nodegroupsOf(minion) : undefined;
      this.indexes.set(entries, { nodegroups, result: index });
    }
    return index.pick(minion).flatMap((position) => entries[position] ?? []);
  }

  judge(entry: WrittenTarget, minion: TargetedMinion): TargetVerdict {
    try {
      const target = this.compiled(entry, minion);
      const verdict = target.matches(minion) ? MATCHES : DIFFERS;
      return target.flaw === undefined ? verdict : { ...verdict, diagnostic: flawed(target.flaw, entry) };
    } catch (error) {
      if (error instanceof TargetError) return failed(error, entry);
      throw error;
    }
  }

  /** What a target asks of the grains and the pillar, through its nodegroups too. */
  testsOf(entry: WrittenTarget, minion: TargetedMinion): readonly DataTest[] {
    return this.compiledIfValid(entry, minion)?.tests ?? [];
  }

  private compiledIfValid(entry: WrittenTarget, minion: TargetedMinion): Target | undefined {
    try {
      return this.compiled(entry, minion);
    } catch (error) {
      if (error instanceof TargetError) return undefined;
      throw error;
    }
  }

  /** Throws a `TargetError`. */
  private compiled(entry: WrittenTarget, minion: TargetedMinion): Target {
    const known = ifCurrent(this.byEntry.get(entry), minion);
    if (known !== undefined) return known;
    const { expression, matcher } = entry;
    const nodegroups = usesNodegroups(entry) ? nodegroupsOf(minion) : undefined;
    const key = fingerprint([matcher, expression]);
    const result = nodegroups
      ? compileTarget(expression, matcher, nodegroups)
      : (this.byText.get(key) ??
        this.byText.set(key, compileTarget(expression, matcher), TARGET_BYTES + 20 * key.length));
    this.byEntry.set(entry, { nodegroups, result });
    return result;
  }
}
