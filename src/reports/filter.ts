import { type Diagnostic, diagnostic, isError } from "../base/diagnostics/diagnostic.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { equal } from "../base/values/equality.js";
import { globRegex } from "../base/values/glob.js";
import { mapScalars } from "../base/values/opacity.js";
import { splitPath, valueAt } from "../base/values/path.js";
import { isList, isMap, Opaque, revealed, type Value } from "../base/values/value.js";
import { canonicalName } from "../classes/walk/class-index.js";
import type { Hierarchy } from "../classes/walk/hierarchy.js";
import { Fleet, type Progress } from "../workspace/fleet.js";
import type { ResolvedNode } from "../workspace/node.js";
import type { Request } from "../workspace/request.js";
import type { Site } from "../workspace/site.js";
import { gapsIn } from "./gaps.js";
import { noMinions } from "./select.js";
import { Tally } from "./tally.js";

/** Holds where the value at `key` is one of `values`, or is a list that holds one. */
export interface Condition {
  readonly key: string;
  readonly values: readonly Value[];
}

/** A node must pass all of it. Classes and states may be globs. */
export interface Filter {
  readonly glob: string | undefined;
  readonly classes: readonly string[];
  readonly states: readonly string[];
  readonly where: readonly Condition[];
}

export interface Filtered {
  readonly ids: readonly string[];
  /** False when a node could not be judged, and so may be missing. */
  readonly isComplete: boolean;
  /** Why nodes could not be judged; or else warnings for what no node has, which may be misspelt. */
  readonly diagnostics: readonly Diagnostic[];
}

/** One part of a filter. It remembers what it saw, to tell a misspelt name from a rare one. */
interface Test {
  /** Whether the node passes; or, where that cannot be known, the reason. */
  judge(node: ResolvedNode, hierarchy: Hierarchy): boolean | Diagnostic;
  /** A warning, if no node had what it looks for. */
  doubt(): Diagnostic[];
}

class NameTest implements Test {
  private readonly pattern: RegExp;
  private readonly matches = new Map<string, boolean>();

  constructor(
    private readonly kind: "class" | "state",
    private readonly glob: string,
  ) {
    this.pattern = globRegex(glob);
  }

  judge(node: ResolvedNode, hierarchy: Hierarchy): boolean {
    const names = this.kind === "class" ? classesOf(node, hierarchy) : node.states;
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
function classesOf(node: ResolvedNode, { visits }: Hierarchy): string[] {
  return [...node.classes, ...visits.flatMap(({ className }) => className ?? [])];
}

class ValueTest implements Test {
  private sawKey = false;

  constructor(private readonly condition: Condition) {}

  judge(node: ResolvedNode): boolean | Diagnostic {
    const { key, values } = this.condition;
    const marked = valueAt(node.extPillar(), splitPath(key));
    if (marked === undefined) return false;
    this.sawKey = true;
    const found = mapScalars(marked, revealed);
    const candidates = isList(found) ? [found, ...found] : [found];
    if (candidates.some((candidate) => values.some((value) => equal(candidate, value)))) return true;
    if (!isEncrypted(found)) return false;
    return diagnostic("warning", "decrypt", `"${key}" is encrypted, and there is no key to compare it with`, []);
  }

  doubt(): Diagnostic[] {
    const { key } = this.condition;
    const help = key.includes(".") ? 'the parts of a key are joined by ":"' : undefined;
    return this.sawKey ? [] : [diagnostic("warning", "key-not-found", `no node has the key "${key}"`, [], help)];
  }
}

function isEncrypted(value: Value): boolean {
  if (isList(value) || isMap(value)) return [...value.values()].some(isEncrypted);
  return value instanceof Opaque && value.reason === "encrypted";
}

interface Verdict {
  /** Going by what could be read. */
  readonly passes: boolean;
  /** What could not. */
  readonly doubts: readonly Diagnostic[];
}

function verdictOf(request: Request, id: string, tests: readonly Test[]): Verdict {
  const { node, diagnostics, resolution } = request.attempt(id);
  const hierarchy = resolution?.hierarchy;
  if (node === undefined || hierarchy === undefined) return { passes: false, doubts: diagnostics.filter(isError) };
  const answers = tests.map((test) => test.judge(node, hierarchy));
  const unknown = answers.includes(false) ? [] : answers.filter((answer) => typeof answer !== "boolean");
  const severity = request.settings.strict ? "error" : "warning";
  const doubts = [...gapsIn(hierarchy, request), ...unknown.map((found): Diagnostic => ({ ...found, severity }))];
  return { passes: answers.every((answer) => answer === true) && !doubts.some(isError), doubts };
}

function filterRequest(request: Request, filter: Filter, progress: Progress | undefined): Filtered {
  const absences = noMinions(request);
  const onAbsent = (found: Diagnostic): number => absences.push(found);
  const fleet = new Fleet(request, { glob: filter.glob, progress, onAbsent }).requireListed();
  const tests: Test[] = [
    ...filter.classes.map((name) => new NameTest("class", canonicalName(name))),
    ...filter.states.map((name) => new NameTest("state", name)),
    ...filter.where.map((condition) => new ValueTest(condition)),
  ];
  const ids: string[] = [];
  const unjudged = new Tally();
  for (const id of fleet) {
    const { passes, doubts } = tests.length === 0 ? { passes: true, doubts: [] } : verdictOf(request, id, tests);
    if (passes) ids.push(id);
    unjudged.addAll(doubts, id);
  }
  const faults = [...fleet.faults, ...unjudged.diagnostics()];
  const isComplete = faults.length === 0;
  return {
    ids,
    isComplete,
    diagnostics: [...absences, ...(isComplete ? tests.flatMap((test) => test.doubt()) : faults)],
  };
}

/** Resolves nodes only if the filter needs it. Throws a `TreeError` when the glob matches nothing. */
export function filterNodes(site: Site, filter: Filter, progress?: Progress): Filtered {
  return site.read({ forReport: true }, (request) => filterRequest(request, filter, progress));
}
