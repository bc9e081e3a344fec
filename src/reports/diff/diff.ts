import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import { joinPath } from "../../base/values/path.js";
import { compareText } from "../../base/values/python.js";
import type { Key, Value } from "../../base/values/value.js";
import { Fleet, lacksNode, type Progress } from "../../workspace/fleet.js";
import type { ResolvedNode } from "../../workspace/node.js";
import type { Request } from "../../workspace/request.js";
import { Excerpts, withoutSource } from "../hiding/excerpts.js";
import { Hider } from "../hiding/hider.js";
import type { Hiding } from "../hiding/levels.js";
import { type Finding, hit, Tally } from "../tally.js";
import { caveatsOf } from "./caveats.js";
import { type Change, Comparer } from "./compare.js";
import { type DifferenceOf, type Fate, SECTIONS } from "./difference.js";
import { hideChanges } from "./hiding.js";
import { Ignored } from "./ignored.js";
import { type NodeSide, SideReader } from "./node-side.js";
import type { Side } from "./sides.js";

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

/** One comparison of two requests. */
class Comparison {
  private readonly before: SideReader;
  private readonly after: SideReader;
  private readonly ignored: Ignored;
  private readonly hider: Hider;
  private readonly comparer = new Comparer();
  private readonly tally = new Tally();

  constructor(
    before: Request,
    after: Request,
    private readonly options: DiffOptions,
  ) {
    this.before = new SideReader(before, after);
    this.after = new SideReader(after, before);
    const [old, now] = [before.settings, after.settings];
    this.ignored = new Ignored(options.ignore ?? [], now.metadata);
    // What was a secret on either side is one in the report.
    this.hider = new Hider(options.hide, { hide: [...old.hide, ...now.hide], show: now.show });
  }

  run(): Omit<DifferenceOf<Value>, "old" | "new"> {
    const [before, after] = [this.before.request, this.after.request];
    const fleet = new Fleet(after, { also: before, progress: this.options.progress });
    if (fleet.ids.length === 0 && after.settings.nodesDir === undefined) {
      const help = "name them with --ids or --grains-by-node";
      throw fault("node-not-found", "a plain pillar does not say which minions there are", [], help);
    }
    const nodes: Record<Fate, string[]> = {
      changed: [],
      added: [],
      removed: [],
      broken: [],
      mended: [],
      stillBroken: [],
      notCompared: [],
    };
    let unchanged = 0;
    for (const id of fleet) {
      const fate = this.compareNode(id);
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
    const excerpts = new Excerpts(this.hider, this.after.request.tree.cache);
    const findings = this.tally.findings().map((finding) => excerpts.diagnostic(finding));
    return this.options.hide === "none" ? findings : findings.map(withoutSource);
  }

  /** Undefined for a node that is unchanged. */
  private compareNode(id: string): Fate | undefined {
    const now = this.after.read(id);
    if (this.maySkip(id, now)) return undefined;
    const old = this.before.read(id);
    if (now.isAbsent) return old.isAbsent ? this.noteAbsent(id) : "removed";
    this.noteFaults(id, old, now);
    const mayReadEdit = (): boolean => now.mayReadEdit() || old.mayReadEdit();
    if (now.node === undefined) {
      if (old.node !== undefined || old.isAbsent) return "broken";
      return mayReadEdit() ? "notCompared" : "stillBroken";
    }
    const [oldGaps, gaps] = [old.node === undefined ? [] : old.gaps(), now.gaps()];
    // Where the sides lack different parts, a key would seem to come or go that does neither.
    const lackAlike = oldGaps.map(gist).join() === gaps.map(gist).join();
    const hasChanges = old.node !== undefined && lackAlike && this.noteChanges(id, old, now);
    if (gaps.length + oldGaps.length > 0 && (hasChanges || !lackAlike || mayReadEdit())) {
      this.tally.addAll(gaps.length > 0 ? gaps : oldGaps, id);
      return "notCompared";
    }
    if (old.node === undefined) return old.isAbsent ? "added" : "mended";
    return hasChanges ? "changed" : undefined;
  }

  private maySkip(id: string, now: NodeSide): boolean {
    const { before, after } = this;
    if (this.options.exhaustive || before.edits.inSettings || after.edits.inSettings) return false;
    return now.isOutOfReach && before.filesOf(id) === after.filesOf(id);
  }

  /** An id that the caller named gets nothing on either side, which is no change. */
  private noteAbsent(id: string): undefined {
    const found = lacksNode(this.after.request, id);
    if (found !== undefined) this.tally.add({ ...found, severity: "warning" }, id);
  }

  private noteFaults(id: string, old: NodeSide, now: NodeSide): void {
    const known = new Set(old.attempt.diagnostics.map(gist));
    const isNews = (found: Diagnostic): boolean => isError(found) || !known.has(gist(found));
    this.tally.addAll(now.attempt.diagnostics.filter(isNews), id);
  }

  /** Whether there were any. */
  private noteChanges(id: string, old: NodeSide, now: NodeSide): boolean {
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
      hider.learnNode(old.attempt, this.before.request.inputsOf(id));
      hider.learnNode(now.attempt, this.after.request.inputsOf(id));
    }
    return changes.length > 0;
  }
}

/** Compares every node, with each side in one state throughout. Throws a `TreeError` when a side cannot be read. */
export function diffSides([before, after]: readonly [Side, Side], options: DiffOptions): DifferenceOf<Value> {
  const mode = { forReport: true, merged: options.merged };
  const compare = (old: Request): ReturnType<Comparison["run"]> =>
    after.read(mode, (now) => new Comparison(old, now, options).run());
  return { old: before.name, new: after.name, ...before.read(mode, compare) };
}
