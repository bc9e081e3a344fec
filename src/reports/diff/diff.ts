import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import { joinPath } from "../../base/values/path.js";
import { compareText } from "../../base/values/python.js";
import type { Key, Value } from "../../base/values/value.js";
import { Fleet, lacksNode, type Progress } from "../../workspace/fleet.js";
import type { ResolvedNode } from "../../workspace/node.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { Excerpts, withoutSource } from "../hiding/excerpts.js";
import { Hider } from "../hiding/hider.js";
import type { Hiding } from "../hiding/levels.js";
import { type Finding, hit, Tally } from "../tally.js";
import { caveatsOf } from "./caveats.js";
import { type Change, Comparer } from "./compare.js";
import { type DifferenceOf, type Fate, SECTIONS } from "./difference.js";
import { hideChanges } from "./hiding.js";
import { Ignored } from "./ignored.js";
import { Reach } from "./reach.js";
import { readSides, type Side } from "./sides.js";

export interface DiffOptions {
  readonly hide: Hiding;
  /** Key paths with `*`, and the names of sections. */
  readonly ignore?: readonly string[] | undefined;
  /** Whether to compare what the minion gets once Salt has merged the tree into its own pillar. */
  readonly merged?: boolean | undefined;
  readonly progress?: Progress | undefined;
  /** Resolves both sides of every node, and not just of those that an edit can reach. The result is the same. */
  readonly exhaustive?: boolean | undefined;
}

/** Lines move, so they do not count. */
function gist({ code, message, positions }: Diagnostic): string {
  return `${code} ${message} ${positions[0]?.file}`;
}

function inOrder(changes: readonly Change[]): Change[] {
  return changes
    .map((change) => ({ change, place: `${SECTIONS.indexOf(change.section)}${joinPath(change.path as Key[])}` }))
    .sort((one, other) => compareText(one.place, other.place) || other.change.nodes.length - one.change.nodes.length)
    .map(({ change }) => change);
}

function isAbsent({ diagnostics }: Attempt): boolean {
  return diagnostics[0]?.code === "node-not-found";
}

/** What could not be known of a node that resolves. */
function gapsOf({ node, resolution }: Attempt): readonly Diagnostic[] {
  return (node && resolution?.hierarchy?.gaps) ?? [];
}

function areAlike(some: readonly Diagnostic[], others: readonly Diagnostic[]): boolean {
  return some.map(gist).join() === others.map(gist).join();
}

/** One comparison of two requests. */
class Comparison {
  private readonly reach: Reach;
  private readonly ignored: Ignored;
  private readonly hider: Hider;
  private readonly comparer = new Comparer();
  private readonly tally = new Tally();

  constructor(
    private readonly before: Request,
    private readonly after: Request,
    private readonly options: DiffOptions,
  ) {
    this.reach = new Reach(before, after, new Fleet(after, { also: before }).ids);
    const [old, now] = [before.settings, after.settings];
    this.ignored = new Ignored(options.ignore ?? [], now.metadata);
    // What was a secret on either side is one in the report.
    this.hider = new Hider(options.hide, { hide: [...old.hide, ...now.hide], show: now.show });
  }

  run(): Omit<DifferenceOf<Value>, "old" | "new"> {
    const { before, after } = this;
    const fleet = new Fleet(after, { also: before, progress: this.options.progress });
    if (fleet.ids.length === 0) {
      const help = "name the minions with --ids; in a plain pillar, --grains-by-node names them too";
      throw fault("node-not-found", "there is nothing to compare: neither side says which minions there are", [], help);
    }
    const nodes: Record<Fate, string[]> = {
      changed: [],
      added: [],
      removed: [],
      broken: [],
      mended: [],
      notCompared: [],
    };
    const named = new Set(after.options.ids);
    let unchanged = 0;
    for (const id of fleet) {
      const absence = named.has(id) ? lacksNode(after, id) : undefined;
      if (absence !== undefined) this.tally.add({ ...absence, severity: "warning" }, id);
      const fate = this.options.exhaustive || this.reach.mayChange(id) ? this.compareNode(id) : undefined;
      if (fate === undefined) unchanged++;
      else nodes[fate].push(id);
    }
    const changes = [...this.comparer.changes.values()].filter((change) => change.nodes.length > 0);
    return {
      nodes,
      unchanged,
      changes: inOrder(hideChanges(changes, this.hider)),
      findings: this.findings(),
      caveats: caveatsOf(before, after),
    };
  }

  /** A diff is often posted where more people read it than the tree, so it quotes no file unless told to. */
  private findings(): Finding[] {
    const excerpts = new Excerpts(this.hider, this.after.tree.cache);
    const findings = this.tally.findings().map((finding) => excerpts.diagnostic(finding));
    return this.options.hide === "none" ? findings : findings.map(withoutSource);
  }

  /** Undefined for a node that is unchanged. */
  private compareNode(id: string): Fate | undefined {
    const [old, now] = this.attemptsAt(id);
    if (isAbsent(now)) return isAbsent(old) ? undefined : "removed";
    if (now.node === undefined) {
      const wasBroken = old.node === undefined && !isAbsent(old);
      if (wasBroken && areAlike(old.diagnostics, now.diagnostics) && !this.reach.mayReadEdit(id)) return undefined;
      this.noteFaults(id, old, now);
      return wasBroken ? "notCompared" : "broken";
    }
    this.noteFaults(id, old, now);
    const [oldGaps, gaps] = [gapsOf(old), gapsOf(now)];
    // Where the sides lack different parts, a key would seem to come or go that does neither.
    const lackAlike = areAlike(oldGaps, gaps);
    const hasChanges = old.node !== undefined && lackAlike && this.noteChanges(id, old, now);
    if (gaps.length + oldGaps.length > 0 && (hasChanges || !lackAlike || this.reach.mayReadEdit(id))) {
      this.tally.addAll(gaps.length > 0 ? gaps : oldGaps, id);
      return "notCompared";
    }
    if (old.node === undefined) return isAbsent(old) ? "added" : "mended";
    return hasChanges ? "changed" : undefined;
  }

  /**
   * A minion that moves between Salt's own pillar and a node exists on both sides. So under `merged`, the side that has
   * no node for it counts with that pillar alone, as long as the minion is listed, or that pillar gives it a file.
   */
  private attemptsAt(id: string): [Attempt, Attempt] {
    const { merged, listsEveryMinion, ids } = this.after.options;
    const attemptOn = (side: Request): Attempt => {
      const attempt = side.attempt(id);
      if (!isAbsent(attempt) || !merged || (listsEveryMinion && !ids?.includes(id))) return attempt;
      const hostOnly = side.attemptWithoutNode(id);
      const getsNothing = hostOnly.resolution?.hierarchy?.hostPillar?.classes.length === 0;
      const hasHostPillar = hostOnly.resolution === undefined || hostOnly.inputs.pillar !== undefined;
      return hasHostPillar && (listsEveryMinion || !getsNothing) ? hostOnly : attempt;
    };
    return [attemptOn(this.before), attemptOn(this.after)];
  }

  private noteFaults(id: string, old: Attempt, now: Attempt): void {
    const known = new Set(old.diagnostics.map(gist));
    const isNews = (diagnostic: Diagnostic): boolean => isError(diagnostic) || !known.has(gist(diagnostic));
    this.tally.addAll(now.diagnostics.filter(isNews), id);
  }

  /** Whether there were any. */
  private noteChanges(id: string, old: Attempt, now: Attempt): boolean {
    const { ignored, comparer, hider } = this;
    const [from, to] = [old.node, now.node] as [ResolvedNode, ResolvedNode];
    const all = ignored.sections.flatMap((section) =>
      section === "pillars"
        ? comparer.changesIn(section, ignored.without(from.pillars), ignored.without(to.pillars))
        : comparer.changesIn(section, from[section], to[section]),
    );
    const changes = all.filter((change) => !ignored.covers(change));
    for (const change of changes) hit(change, id);
    if (changes.some(({ section }) => section === "pillars")) {
      hider.learnNode(old, old.inputs);
      hider.learnNode(now, now.inputs);
    }
    return changes.length > 0;
  }
}

/** Compares every node, with each side in one state throughout. Throws a `TreeError` when a side cannot be read. */
export function diffSides(
  workspace: Workspace,
  sides: readonly [Side, Side],
  options: DiffOptions,
): DifferenceOf<Value> {
  const mode = { forReport: true, merged: options.merged };
  const difference = readSides(workspace, sides, mode, (before, after) => new Comparison(before, after, options).run());
  return { old: sides[0].name, new: sides[1].name, ...difference };
}
