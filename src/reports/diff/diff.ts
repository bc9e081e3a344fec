import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import type { Value } from "../../base/values/value.js";
import type { Highstate } from "../../states/highstate.js";
import { Fleet, lacksNode, type Progress } from "../../workspace/fleet.js";
import { hasStates, stateTreeOf } from "../../workspace/highstate.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { Hider } from "../hiding/hider.js";
import type { Hiding } from "../hiding/levels.js";
import { type Selection, Selector } from "../selection.js";
import { Tally } from "../tally.js";
import { caveatsOf } from "./caveats.js";
import { Changes } from "./changes.js";
import { areIdentical, compileStates, followCiphertexts, needsPlaintext } from "./compile-states.js";
import { type DifferenceOf, type Fate, noNodes } from "./difference.js";
import { Ignored } from "./ignored.js";
import { NewSecrets } from "./new-secrets.js";
import { Reach } from "./reach.js";
import { readSides, type Side } from "./sides.js";

export interface ComparisonOptions {
  readonly hide: Hiding;
  /** Key paths with `*`, and the names of sections. */
  readonly ignore?: readonly string[] | undefined;
  /** Whether to compare what the minion gets once Salt has merged the tree into its own pillar. */
  readonly merged?: boolean | undefined;
  /** A node counts if it passes on either side. */
  readonly selection?: Selection | undefined;
  readonly progress?: Progress | undefined;
  /** Resolves both sides of every node, and not just of those that an edit can reach. The result is the same. */
  readonly exhaustive?: boolean | undefined;
}

/** Lines move, so they do not count. */
function gist({ code, message, positions }: Diagnostic): string {
  return `${code} ${message} ${positions[0]?.file}`;
}

function areAlike(some: readonly Diagnostic[], others: readonly Diagnostic[]): boolean {
  return some.map(gist).join() === others.map(gist).join();
}

function isAbsent({ diagnostics }: Attempt): boolean {
  return diagnostics[0]?.code === "node-not-found";
}

/** What could not be known of a node that resolves. */
function gapsOf({ node, resolution }: Attempt): readonly Diagnostic[] {
  return (node && resolution?.hierarchy?.gaps) ?? [];
}

/** A node that changes in its pillar and in its states gets the later of its two fates here. */
const RISING: readonly (Fate | undefined)[] = [undefined, "changed", "added", "mended", "notCompared", "broken"];

/** One comparison of two requests. */
class Comparison {
  private readonly reach: Reach;
  private readonly selector: Selector;
  private readonly changes: Changes;
  private readonly secrets: NewSecrets;
  private readonly tally = new Tally();
  private readonly comparesStates: boolean;

  constructor(
    private readonly before: Request,
    private readonly after: Request,
    private readonly hider: Hider,
    private readonly options: ComparisonOptions,
  ) {
    this.reach = new Reach(before, after, new Fleet(after, { also: before }).ids);
    this.selector = new Selector(after, options.selection);
    const ignored = new Ignored(options.ignore ?? [], after.settings.metadata);
    this.changes = new Changes(hider, ignored);
    // What is a secret must not depend on what the report is told to show.
    const guesser = hider.hiding === "secrets" ? hider : new Hider("secrets", [before, after]);
    this.secrets = new NewSecrets(guesser, (file) => before.tree.cache.textOf(file) !== after.tree.cache.textOf(file));
    this.comparesStates = !ignored.highstate && hasStates(before) && hasStates(after);
    if (this.comparesStates) stateTreeOf(after).requireFolders();
  }

  run(): Omit<DifferenceOf<Value>, "old" | "new"> {
    const { before, after, tally } = this;
    const { selection, progress } = this.options;
    const fleet = new Fleet(after, { also: before, glob: selection?.glob, progress });
    const nodes = noNodes();
    const named = new Set(after.options.ids);
    let [selected, listed] = [0, 0];
    for (const id of fleet) {
      if (this.selector.needsNodes && !this.isSelected(id)) continue;
      selected++;
      const absence = named.has(id) ? lacksNode(after, id) : undefined;
      if (absence !== undefined) tally.add({ ...absence, severity: "warning" }, id);
      const fate = this.fateOf(id);
      if (fate === undefined) continue;
      nodes[fate].push(id);
      listed++;
    }
    if (selected === 0) throw this.nothingToCompare(fleet);
    tally.addAll(this.selector.doubts());
    const [secrets, findings, caveats] = [this.secrets.all(), tally.findings(), caveatsOf(before, after)];
    return { nodes, unchanged: selected - listed, secrets, ...this.changes.all(), findings, caveats };
  }

  private nothingToCompare({ ids }: Fleet): Error {
    if (ids.length > 0)
      return fault("node-not-found", "no node passes the selection", [], this.selector.doubts()[0]?.help);
    const help = "name them with --ids; in a plain pillar, --grains-by-node names them too";
    return fault("node-not-found", "neither side says which minions there are", [], help);
  }

  private isSelected(id: string): boolean {
    const passesOn = (side: Request): boolean => {
      const attempt = side.attempt(id);
      return !isAbsent(attempt) && this.selector.admits(attempt);
    };
    return passesOn(this.after) || (this.reach.mayChange(id) && passesOn(this.before));
  }

  /** It is undefined for a node that is unchanged. */
  private fateOf(id: string): Fate | undefined {
    const isReached = this.options.exhaustive || this.reach.mayChange(id);
    if (!isReached && !(this.comparesStates && this.reach.touchesStates)) return undefined;
    const now = this.attemptOn(this.after, id);
    const old = isReached ? this.attemptOn(this.before, id) : undefined;
    const fates = [old && this.compareNodes(old, now), this.comparesStates ? this.compareStates(old, now) : undefined];
    return RISING.indexOf(fates[1]) > RISING.indexOf(fates[0]) && fates[0] !== "removed" ? fates[1] : fates[0];
  }

  /**
   * A minion that moves between Salt's own pillar and a node exists on both sides. So under `merged`, a side that has no
   * node for it counts with that pillar alone, as long as the minion is listed or that pillar gives it a file.
   */
  private attemptOn(side: Request, id: string): Attempt {
    const { merged, listsEveryMinion, ids } = side.options;
    const attempt = side.attempt(id);
    if (!isAbsent(attempt) || !merged || (listsEveryMinion && !ids?.includes(id))) return attempt;
    const hostOnly = side.attemptWithoutNode(id);
    const getsNothing = hostOnly.resolution?.hierarchy?.hostPillar?.classes.length === 0;
    const hasHostPillar = hostOnly.resolution === undefined || hostOnly.inputs.pillar !== undefined;
    return hasHostPillar && (listsEveryMinion || !getsNothing) ? hostOnly : attempt;
  }

  private compareNodes(old: Attempt, now: Attempt): Fate | undefined {
    const { id } = now;
    if (isAbsent(now)) return isAbsent(old) ? undefined : "removed";
    const wasBroken = old.node === undefined && !isAbsent(old);
    const failsAlike = wasBroken && now.node === undefined && areAlike(old.diagnostics, now.diagnostics);
    if (failsAlike && !this.reach.mayReadEdit(id)) return undefined;
    this.noteFaults(id, old.diagnostics, now.diagnostics);
    if (now.node === undefined) return wasBroken ? "notCompared" : "broken";
    const [oldGaps, gaps] = [gapsOf(old), gapsOf(now)];
    // Where the sides lack different parts, a key would seem to come or go that does neither.
    const lackAlike = areAlike(oldGaps, gaps);
    const hasChanges = old.node !== undefined && lackAlike && this.changes.addNodes(old, now);
    if (isAbsent(old) || (!wasBroken && oldGaps.length === 0) || hasChanges) this.secrets.add(old, now);
    if (gaps.length + oldGaps.length > 0 && (hasChanges || !lackAlike || this.reach.mayReadEdit(id))) {
      this.tally.addAll(gaps.length > 0 ? gaps : oldGaps, id);
      return "notCompared";
    }
    if (old.node === undefined) return wasBroken ? "mended" : "added";
    return hasChanges ? "changed" : undefined;
  }

  /** `reached` is the node on the old side. It is undefined where its pillar is known to be the same there. */
  private compareStates(reached: Attempt | undefined, now: Attempt): Fate | undefined {
    const { before, after, hider, reach } = this;
    if (now.node === undefined) return undefined;
    const hasSamePillar =
      reached === undefined ||
      (reached.node !== undefined && areIdentical(before.minionPillar(reached), after.minionPillar(now)));
    if (hasSamePillar && !reach.touchesStates) return undefined;
    const { result: states, readsEdit, searchesEdit } = reach.watch(() => compileStates(after, now, hider));
    const gaps = [...gapsOf(now), ...states.gaps];
    // An unknown part of the node may name any state.
    const mayReadEdit = !hasSamePillar || readsEdit || states.mayReadMore || gapsOf(now).length > 0;
    if (!mayReadEdit && !searchesEdit) return undefined;
    const old = reached ?? this.attemptOn(before, now.id);
    const oldStates = old.node && compileStates(before, old, hider);
    const [wasBroken, isBroken] = [oldStates, states].map((side) => side?.diagnostics.some(isError));
    if (isBroken && !mayReadEdit && areAlike(oldStates?.diagnostics ?? [], states.diagnostics)) return undefined;
    this.noteFaults(now.id, oldStates?.diagnostics ?? [], states.diagnostics);
    if (isBroken) return wasBroken ? "notCompared" : "broken";
    const isComparable = oldStates !== undefined && !wasBroken && this.lackAlike(old, oldStates, gaps);
    const pair = isComparable ? (followCiphertexts([before, old], [after, now], hider) ?? [oldStates, states]) : [];
    const [from, to] = pair;
    const isLost = pair.some((side) => side.diagnostics.some(isError));
    const hasChanges = from && to && !isLost && this.changes.addStates(old, now, from, to);
    if (isComparable && !mayReadEdit && !hasChanges) return undefined;
    const reasons = isLost ? [needsPlaintext()] : gaps.length > 0 ? gaps : (oldStates?.gaps ?? []);
    this.tally.addAll(reasons, now.id);
    if (reasons.length > 0) return "notCompared";
    if (wasBroken) return "mended";
    return hasChanges ? "changed" : undefined;
  }

  private lackAlike(old: Attempt, oldStates: Highstate, gaps: readonly Diagnostic[]): boolean {
    return areAlike([...gapsOf(old), ...oldStates.gaps], gaps);
  }

  /** Every error of the new side is news, and so is a warning that the old side did not have. */
  private noteFaults(id: string, old: readonly Diagnostic[], now: readonly Diagnostic[]): void {
    const known = new Set(old.map(gist));
    this.tally.addAll(
      now.filter((diagnostic) => isError(diagnostic) || !known.has(gist(diagnostic))),
      id,
    );
  }
}

/** Compares every node, with each side in one state throughout. Throws a `TreeError` when a side cannot be read. */
export function diffSides(
  workspace: Workspace,
  sides: readonly [Side, Side],
  options: ComparisonOptions,
): DifferenceOf<Value> {
  const difference = readSides(workspace, sides, { forReport: true, merged: options.merged }, (before, after) => {
    // A diff is often posted where more people read it than the tree, so it quotes no file unless told to.
    const hider = new Hider(options.hide, [before, after], { quotes: options.hide === "none" });
    return hider.show(() => new Comparison(before, after, hider, options).run());
  });
  return { old: sides[0].name, new: sides[1].name, ...difference };
}
