/** Which nodes a command over a fleet is about. Every such command takes the same `Selection`. */

import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { equal } from "../base/values/equality.js";
import { globRegex } from "../base/values/glob.js";
import { isReadable, mapScalars } from "../base/values/opacity.js";
import { isList, revealed, type Value } from "../base/values/value.js";
import { canonicalName } from "../classes/walk/class-index.js";
import { hasStates, highstateOf } from "../workspace/highstate.js";
import type { ResolvedNode } from "../workspace/node.js";
import type { Attempt, Request } from "../workspace/request.js";
import { suggestKey } from "./key-lookup.js";
import { KeyPattern } from "./key-pattern.js";

/** Holds where the value at `key` is one of `values`, or is a list that holds one. A negated one holds everywhere else. */
export interface KeyCondition {
  readonly key: string;
  readonly values: readonly Value[];
  readonly isNegated: boolean;
}

/** A node must pass all of it. Classes and states may be globs. */
export interface Selection {
  readonly glob?: string | undefined;
  readonly classes?: readonly string[] | undefined;
  readonly states?: readonly string[] | undefined;
  readonly where?: readonly KeyCondition[] | undefined;
}

/** One part of a selection. It remembers what it saw, to tell a misspelt name from a rare one. */
interface NodeTest {
  /** Whether the node passes; or, where that cannot be known, the reason. */
  judge(node: ResolvedNode, attempt: Attempt): boolean | Diagnostic;
  /** A warning, if no node had what it looks for. */
  doubt(): Diagnostic[];
}

class NameTest implements NodeTest {
  private readonly pattern: RegExp;
  private readonly matches = new Map<string, boolean>();

  constructor(
    private readonly kind: "class" | "state",
    private readonly glob: string,
    private readonly namesOf: (node: ResolvedNode, attempt: Attempt) => readonly string[],
  ) {
    this.pattern = globRegex(glob);
  }

  judge(node: ResolvedNode, attempt: Attempt): boolean {
    const names = this.namesOf(node, attempt);
    for (const name of names) {
      if (!this.matches.has(name)) this.matches.set(name, this.pattern.test(name));
    }
    return names.some((name) => this.matches.get(name));
  }

  doubt(): Diagnostic[] {
    if ([...this.matches.values()].includes(true)) return [];
    const code = this.kind === "class" ? "class-not-found" : "key-not-found";
    const help = didYouMean(this.glob, this.matches.keys());
    return [diagnostic("warning", code, `no node has the ${this.kind} "${this.glob}"`, [], help)];
  }
}

/** reclass lists names as they are written, with their references, so the files that were read count too. */
function classesOf(node: ResolvedNode, { resolution }: Attempt): string[] {
  return [...node.classes, ...(resolution?.hierarchy?.visits ?? []).flatMap(({ className }) => className ?? [])];
}

/** The states that a node's classes name, and where the states are known, those that their top and includes add. */
function statesOf(request: Request, { states }: ResolvedNode, attempt: Attempt): readonly string[] {
  return hasStates(request) ? [...states, ...highstateOf(request, attempt, { stage: "high" }).slsNames] : states;
}

/** Looks for a key over a fleet, and has a suggestion ready in case no node has it. */
export class KeySearch {
  readonly pattern: KeyPattern;
  private wasSeen = false;
  private suggestion: string | undefined;
  /** To look for a suggestion costs a search of a whole pillar, so only the first few nodes are searched. */
  private searchesLeft = 50;

  constructor(readonly key: string) {
    this.pattern = new KeyPattern(key);
  }

  matchesIn(node: ResolvedNode): ReturnType<KeyPattern["matchesIn"]> {
    // A glob at the top is about the pillars, and would otherwise match the metadata too.
    const pillar = this.key.startsWith("*") ? node.pillars : node.extPillar();
    const matches = this.pattern.matchesIn(pillar);
    this.wasSeen ||= matches.length > 0;
    if (!this.wasSeen && this.searchesLeft-- > 0) this.suggestion ??= suggestKey(pillar, this.key);
    return matches;
  }

  /** The diagnostic of a key that no node had. */
  absence(severity: "error" | "warning"): Diagnostic[] {
    if (this.wasSeen) return [];
    const advice = this.key.includes(".") ? 'the parts of a key are joined by ":"' : undefined;
    const help = this.suggestion === undefined ? advice : `did you mean "${this.suggestion}"?`;
    return [diagnostic(severity, "key-not-found", `no node has the key "${this.key}"`, [], help)];
  }
}

class ValueTest implements NodeTest {
  private readonly search: KeySearch;

  constructor(private readonly condition: KeyCondition) {
    this.search = new KeySearch(condition.key);
  }

  judge(node: ResolvedNode): boolean | Diagnostic {
    const { key, values, isNegated } = this.condition;
    const held = this.search.matchesIn(node).map(({ value }) => mapScalars(value, revealed));
    const candidates = held.flatMap((value) => (isList(value) ? [value, ...value] : [value]));
    if (candidates.some((candidate) => values.some((value) => equal(candidate, value)))) return !isNegated;
    if (held.every(isReadable)) return isNegated;
    return diagnostic("warning", "decrypt", `"${key}" is encrypted or unknown, and so cannot be compared`, []);
  }

  doubt(): Diagnostic[] {
    return this.search.absence("warning");
  }
}

/** Judges resolved nodes by all of a selection but its glob, which a `Fleet` takes. */
export class Selector {
  private readonly tests: readonly NodeTest[];

  constructor(
    private readonly request: Request,
    { classes = [], states = [], where = [] }: Selection = {},
  ) {
    this.tests = [
      ...classes.map((name) => new NameTest("class", canonicalName(name), classesOf)),
      ...states.map((name) => new NameTest("state", name, (node, attempt) => statesOf(request, node, attempt))),
      ...where.map((condition) => new ValueTest(condition)),
    ];
  }

  /** Whether a node must be resolved to be judged. */
  get needsNodes(): boolean {
    return this.tests.length > 0;
  }

  /** Whether a node passes, going by what can be read of it; or else the reasons why that cannot be told. */
  judge(node: ResolvedNode, attempt: Attempt): boolean | Diagnostic[] {
    const answers = this.tests.map((test) => test.judge(node, attempt));
    if (answers.includes(false)) return false;
    const severity = this.request.settings.strict ? "error" : "warning";
    const reasons = answers.flatMap((answer): Diagnostic[] =>
      typeof answer === "boolean" ? [] : [{ ...answer, severity }],
    );
    return reasons.length === 0 || reasons;
  }

  /** It is false only for a node that surely fails the selection, so that a gate never drops a broken one. */
  admits(attempt: Attempt): boolean {
    const { node, resolution } = attempt;
    return node === undefined || this.judge(node, attempt) !== false || Boolean(resolution?.hierarchy?.gaps.length);
  }

  /** Warnings for each class, state and key that no node had, and that may be misspelt. */
  doubts(): Diagnostic[] {
    return this.tests.flatMap((test) => test.doubt());
  }
}
