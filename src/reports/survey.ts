import { type Diagnostic, diagnostic, isError, type Position } from "../base/diagnostics/diagnostic.js";
import type { Resolution } from "../model/resolution.js";
import { Fleet, type Progress } from "../workspace/fleet.js";
import type { ResolvedNode } from "../workspace/node.js";
import type { Attempt, Request, Started } from "../workspace/request.js";
import { gapsIn } from "./gaps.js";
import type { Hiding } from "./hiding/levels.js";
import { type Selection, Selector } from "./selection.js";
import { Tally } from "./tally.js";

/** What every question about a fleet takes. */
export interface SurveyOptions {
  readonly selection?: Selection | undefined;
  readonly hide?: Hiding | undefined;
  /** Whether to ask about what the minions get once Salt has merged its own pillar in. */
  readonly merged?: boolean | undefined;
  readonly progress?: Progress | undefined;
}

/** What every answer about a fleet says of itself. */
export interface Coverage {
  /** The nodes that have an error, and of which the answer therefore says little or nothing. */
  readonly failed: string[];
  /** Why the answer may be short. With none, they are warnings for what the selection names and no node has. */
  readonly diagnostics: Diagnostic[];
}

export type ResolvedAttempt = Attempt & { readonly node: ResolvedNode };

/** Warnings of the minions that only a list of ids would show: those of a plain pillar, and those of a pattern. */
export function unlistedMinions(request: Request): Diagnostic[] {
  const ids = request.nodeIds();
  const warning = (message: string, positions: readonly Position[], options: string): Diagnostic =>
    diagnostic("warning", "node-not-found", message, positions, `name them with ${options}`);
  if (request.tree.kind === "plain") {
    return ids.length > 0 ? [] : [warning("a plain pillar does not list its minions", [], "--ids or --grains-by-node")];
  }
  const patterns = request.options.listsEveryMinion ? [] : request.settings.nodePatterns;
  return patterns
    .filter((pattern) => pattern.classes.length > 0 && !ids.some((id) => pattern.classesFor(id)))
    .map(({ positions }) => warning("the minions that this pattern matches are left out", positions, "--ids"));
}

/** One pass over the selected nodes, for a question. It keeps account of all that it could not see. */
export class Survey {
  readonly fleet: Fleet;
  readonly selector: Selector;
  private readonly glob: string | undefined;
  private readonly absences: Diagnostic[];
  private readonly faults = new Tally();
  private readonly failed: string[] = [];

  /** Throws a `TreeError` when the glob matches nothing. */
  constructor(
    private readonly request: Request,
    { selection, progress }: SurveyOptions,
  ) {
    this.glob = selection?.glob;
    this.absences = unlistedMinions(request);
    const onAbsent = (absence: Diagnostic): number => this.absences.push(absence);
    this.fleet = new Fleet(request, { glob: this.glob, progress, onAbsent });
    this.selector = new Selector(request, selection);
    this.faults.addAll(this.fleet.faults);
  }

  /** Whether nothing stood in the way. */
  get isComplete(): boolean {
    return this.faults.findings().length === 0;
  }

  /** Whether the question is about every node, and so about the files that none of them reads too. */
  get isWholeFleet(): boolean {
    return this.glob === undefined && !this.selector.needsNodes;
  }

  /**
   * Whether a node passes the selection, and what is wrong with it goes into the account. A Salt call with no answer is
   * a warning, unless the question `needsAnswers`. A node that fails passes only where there is nothing to judge.
   */
  admits(attempt: Attempt, needsAnswers: boolean = false): boolean {
    const { selector } = this;
    const { id, node, diagnostics, resolution } = attempt;
    const gaps = this.gapsOf(resolution, needsAnswers);
    const verdict = node !== undefined && selector.judge(node, attempt);
    const doubts =
      node === undefined ? diagnostics.filter(isError) : [...gaps, ...(Array.isArray(verdict) ? verdict : [])];
    this.faults.addAll(doubts, id);
    if (!doubts.some(isError)) return verdict === true;
    this.failed.push(id);
    return !selector.needsNodes;
  }

  /** As `admits`, for a question that the node's files answer. It is merged only if the selection needs that. */
  admitsWalk({ resolution, finish }: Started): boolean {
    const isSound = resolution?.diagnostics.length === 0 && resolution.hierarchy?.gaps.length === 0;
    return (isSound && !this.selector.needsNodes) || this.admits(finish());
  }

  /** The nodes that resolve and pass the selection. */
  *nodes(needsAnswers: boolean = false): Generator<ResolvedAttempt> {
    for (const attempt of this.fleet.attempts()) {
      if (this.admits(attempt, needsAnswers) && this.failed.at(-1) !== attempt.id) yield attempt as ResolvedAttempt;
    }
  }

  private gapsOf(resolution: Resolution | undefined, needsAnswers: boolean): Diagnostic[] {
    const gaps = gapsIn(resolution?.hierarchy, this.request);
    return needsAnswers || this.request.settings.strict ? gaps : gaps.map((gap) => ({ ...gap, severity: "warning" }));
  }

  /** `doubts` are the question's own, which a fault would explain as well. */
  coverage(doubts: readonly Diagnostic[] = []): Coverage {
    const faults = this.faults.diagnostics();
    const unexplained = faults.some(isError) ? [] : [...this.selector.doubts(), ...doubts];
    return { failed: this.failed, diagnostics: [...this.absences, ...faults, ...unexplained] };
  }
}
