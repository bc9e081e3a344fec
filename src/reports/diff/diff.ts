import { isError } from "../../base/diagnostics/diagnostic.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import type { Value } from "../../base/values/value.js";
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
import { graver, healthOf, healthOfStates, isAbsent, type Judgement, judge, UNCHANGED } from "./fate.js";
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
    this.secrets = new NewSecrets(
      hider.guesser(),
      (file) => before.tree.cache.textOf(file) !== after.tree.cache.textOf(file),
    );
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
    const ofPillar = old === undefined ? UNCHANGED : this.comparePillars(old, now);
    const ofStates = this.comparesStates && now.node !== undefined ? this.compareStates(old, now) : UNCHANGED;
    this.tally.addAll([...ofPillar.diagnostics, ...ofStates.diagnostics], id);
    return graver(ofPillar.fate, ofStates.fate);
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

  private comparePillars(old: Attempt, now: Attempt): Judgement {
    const [was, is] = [healthOf(old), healthOf(now)];
    if (is === undefined) return was === undefined ? UNCHANGED : { fate: "removed", diagnostics: [] };
    // Where the old side is not known in full, a secret that it seems to lack may have been there all along.
    const isOldKnown = was === undefined || (!was.isBroken && was.gaps.length <= is.gaps.length);
    if (isOldKnown) this.secrets.add(old, now);
    const mayReadEdit = (): boolean => this.reach.mayReadEdit(now.id);
    return judge(was, is, mayReadEdit, () => this.changes.addNodes(old, now));
  }

  /** `reached` is the node on the old side. It is undefined where its pillar is known to be the same there. */
  private compareStates(reached: Attempt | undefined, now: Attempt): Judgement {
    const { before, after, hider, reach } = this;
    const hasSamePillar =
      reached === undefined ||
      (reached.node !== undefined && areIdentical(before.minionPillar(reached), after.minionPillar(now)));
    if (hasSamePillar && !reach.touchesStates) return UNCHANGED;
    const { result: states, readsEdit, searchesEdit } = reach.watch(() => compileStates(after, now, hider));
    // An unknown part of the node may name any state.
    const mayReadEdit = !hasSamePillar || readsEdit || states.mayReadMore || healthOf(now)?.gaps.length !== 0;
    if (!mayReadEdit && !searchesEdit) return UNCHANGED;

    const old = reached ?? this.attemptOn(before, now.id);
    const oldStates = old.node && compileStates(before, old, hider);
    const was = oldStates === undefined ? healthOf(old) : healthOfStates(old, oldStates);
    let lacksPlaintext = false;
    const listChanges = (): boolean => {
      const [from = oldStates, to = states] = followCiphertexts([before, old], [after, now], hider) ?? [];
      lacksPlaintext = [from, to].some((side) => side?.diagnostics.some(isError));
      return from !== undefined && !lacksPlaintext && this.changes.addStates(old, now, from, to);
    };
    const judgement = judge(was, healthOfStates(now, states), () => mayReadEdit, listChanges);
    return lacksPlaintext
      ? { fate: "notCompared", diagnostics: [...judgement.diagnostics, needsPlaintext()] }
      : judgement;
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
