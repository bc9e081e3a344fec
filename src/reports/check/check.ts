import { type Diagnostic, diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { Findings } from "../../base/diagnostics/findings.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import type { Review, Tree } from "../../model/tree.js";
import { Fleet, type Progress } from "../../workspace/fleet.js";
import { hasStates, stateTreeOf } from "../../workspace/highstate.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { Hider, reportOn } from "../hiding/hider.js";
import type { Hiding } from "../hiding/levels.js";
import { type Selection, Selector } from "../selection.js";
import { StateReview } from "../states/review.js";
import { type Finding, Tally } from "../tally.js";
import { ClaimSearch } from "./claims/search.js";
import { ClassReview } from "./class-review.js";
import { RedundantOverrides } from "./redundant-overrides.js";
import { bypassedFolders } from "./stray-files.js";
import { UniqueValues } from "./unique-values.js";
import { isVendored } from "./vendored.js";

export interface CheckReport {
  /** It is false when there is an error or a warning. */
  readonly ok: boolean;
  /** How many nodes were checked, and how many classes the tree has. */
  readonly nodes: number;
  readonly classes: number;
  /** The nodes that need an answer from Salt, or a key, to be checked in full. */
  readonly partlyChecked: string[];
  readonly findings: Finding[];
}

/** A report, with what its printed forms need besides. */
export interface Checked {
  readonly report: CheckReport;
  readonly ids: readonly string[];
  /** It is true for a plain pillar, whose classes are SLS files. */
  readonly isPlainPillar: boolean;
  /** Whether some of the errors only say that a node could not be checked in full. */
  readonly failsForGaps: boolean;
}

export interface CheckRunOptions {
  /** Which values to keep out of excerpts and help. It is `secrets` by default. */
  readonly hide?: Hiding | undefined;
  /** Whether to list the keys that no state reads. */
  readonly unread?: boolean | undefined;
  /** With one, only what these nodes meet is reported. */
  readonly selection?: Selection | undefined;
  readonly progress?: Progress | undefined;
  /** Told of each node once its pillar is resolved, and before its states are compiled. */
  readonly onNode?: ((attempt: Attempt, request: Request) => void) | undefined;
  /** For an editor, which cannot wait for the fleet. What only the whole fleet can show is then left out. */
  readonly sample?: ((request: Request) => CheckSample) | undefined;
}

export interface CheckSample {
  /** Each is asked for once the last has been checked, so the caller can stop when its time is up. */
  readonly ids: Iterable<string>;
  /** A class among these that none of the nodes reads is checked by itself. */
  readonly files: readonly string[];
}

function nothingChecked({ kind }: Tree, isSelecting: boolean): Diagnostic {
  const help =
    kind === "plain"
      ? "a plain pillar does not list its minions: name them with --ids or --grains-by-node"
      : "name the minions that have no node file with --ids";
  const message = isSelecting ? "no node passes the selection" : "no node was checked";
  return diagnostic("warning", "nothing-checked", message, [], isSelecting ? undefined : help);
}

function noStates(): Diagnostic {
  const message = "--unread needs the states, and nothing says where they are";
  return diagnostic("error", "invalid-config", message, [], "set file_roots in pillarclass.yml, or give --states");
}

/** One run of `check` over one state of a tree. */
class Check {
  private readonly tally = new Tally();
  private readonly ids = new Set<string>();
  private readonly partlyChecked: string[] = [];
  private readonly selector: Selector;
  private readonly isSelecting: boolean;
  private readonly files: Review | ClassReview;
  private readonly states: StateReview | undefined;
  private readonly unique: UniqueValues;
  private readonly claims: ClaimSearch | undefined;
  private readonly overrides: RedundantOverrides | undefined;

  constructor(
    private readonly request: Request,
    private readonly hider: Hider,
    private readonly options: CheckRunOptions,
  ) {
    const { tree, settings } = request;
    this.selector = new Selector(request, options.selection);
    this.isSelecting = this.selector.needsNodes || options.selection?.glob !== undefined;
    this.files = tree.kind === "plain" ? tree.startReview() : new ClassReview(tree, request);
    this.unique = new UniqueValues(request);
    const wantsOverrides = !this.isSelecting && settings.rules["redundant-override"] !== "off";
    this.overrides = wantsOverrides ? new RedundantOverrides() : undefined;
    if (settings.rules["secret-by-grain"] !== "off") this.claims = new ClaimSearch(request, hider.guesser());
    if (!hasStates(request)) return;
    stateTreeOf(request).requireFolders();
    this.states = new StateReview(request, options);
  }

  run(): Checked {
    const { request, options, ids, partlyChecked } = this;
    const { tree } = request;
    const onAbsent = (absence: Diagnostic, id: string): void => this.tally.add(absence, id);
    const fleet = new Fleet(request, { glob: options.selection?.glob, progress: options.progress, onAbsent });
    this.add(fleet.faults);
    const sample = options.sample?.(request);
    for (const id of sample?.ids ?? fleet) {
      const attempt = (this.claims ?? request).attempt(id);
      if (this.selector.admits(attempt)) this.addNode(attempt);
    }
    if (sample === undefined) this.addOfFleet();
    else if (this.files instanceof ClassReview) this.add(this.files.finishSome(sample.files));
    const findings = this.tally.findings();
    const ok = findings.every(({ severity }) => severity === "note");
    return {
      report: { ok, nodes: ids.size, classes: tree.classes.all().found.length, partlyChecked, findings },
      ids: [...ids],
      isPlainPillar: tree.kind === "plain",
      failsForGaps: partlyChecked.length > 0 && !tree.settings.allowUnknown,
    };
  }

  /** Templates see the same inputs for the top as for the pillar, so one attempt judges both. */
  private addNode(attempt: Attempt): void {
    const { id, node, diagnostics } = attempt;
    const hierarchy = attempt.resolution?.hierarchy;
    this.ids.add(id);
    this.options.onNode?.(attempt, this.request);
    this.add(diagnostics, id);
    if (hierarchy !== undefined) this.files.add(hierarchy, node === undefined);
    else if (this.files instanceof ClassReview) this.files.addUnwalked(id);
    this.unique.add(attempt);
    this.overrides?.add(attempt);
    const gaps = [...(hierarchy?.gaps ?? []), ...this.addStates(attempt)];
    if (gaps.length > 0) this.partlyChecked.push(id);
    // What was not looked at fails the run, unless the site has chosen to accept that.
    const severity = this.request.settings.allowUnknown ? "note" : "error";
    for (const gap of gaps) this.add([{ ...gap, severity }], id);
  }

  /** Gives what could not be known of them. */
  private addStates(attempt: Attempt): readonly Diagnostic[] {
    const { states, hider, request } = this;
    if (states === undefined) return [];
    const pillar = attempt.node && hider.node(attempt).marked(request.minionPillar(attempt));
    const { diagnostics, gaps } = states.add(attempt, pillar);
    hider.observe({ ...attempt, diagnostics: [...diagnostics, ...gaps] });
    for (const each of diagnostics) {
      // A state with no file fails the highstate, so it counts in a vendored folder too.
      if (each.code === "state-not-found") this.tally.add(each, attempt.id);
      else this.add([each], attempt.id);
    }
    return gaps;
  }

  /** What can be said only once every node has been seen. */
  private addOfFleet(): void {
    const { request, isSelecting } = this;
    const own = [...bypassedFolders(request.tree), ...this.selector.doubts()];
    if (this.ids.size === 0) own.push(nothingChecked(request.tree, isSelecting));
    if (this.options.unread && this.states === undefined) own.push(noStates());
    this.addAtLevels(own.map((each) => ({ ...each, nodes: [] })));
    if (isSelecting) this.seeTheRest();
    else this.add(this.files.finish());
    const ofStates = this.states?.finish().map(({ diagnostic, ids }) => ({ ...diagnostic, nodes: [...ids] })) ?? [];
    this.addAtLevels([...ofStates, ...this.unique.finish(), ...(this.overrides?.finish() ?? [])]);
    this.addAtLevels(this.claims?.finish(this.ids) ?? []);
  }

  /** A selected node's value may clash with that of any other, and any other may have a key that seems misspelt. */
  private seeTheRest(): void {
    const { request, states } = this;
    if (request.settings.unique.length === 0 && states === undefined) return;
    for (const id of new Fleet(request, { onAbsent: () => {} })) {
      if (this.ids.has(id)) continue;
      const attempt = request.attempt(id);
      this.unique.add(attempt);
      states?.add(attempt);
    }
  }

  /** For what has not yet met the setting `rules`, nor the selection. */
  private addAtLevels(findings: readonly Finding[]): void {
    for (const { nodes, ...given } of findings) {
      const levelled = new Findings(this.request.settings, true);
      levelled.add(given, []);
      if (nodes.length === 0) this.add(levelled.all());
      else if (nodes.some((id) => this.ids.has(id))) for (const id of nodes) this.add(levelled.all(), id);
    }
  }

  /** Of a vendored folder, only what fails a node is kept. */
  private add(diagnostics: readonly Diagnostic[], id?: string): void {
    for (const each of diagnostics) {
      const failsNode = id !== undefined && isError(each);
      const file = each.positions[0]?.file;
      if (failsNode || file === undefined || !isVendored(this.request.settings, file)) this.tally.add(each, id);
    }
  }
}

/** Every fault in a tree, those in its settings included. Throws a `TreeError` only when a folder is not there. */
export function checkTree(workspace: Workspace, options: CheckRunOptions = {}): Checked {
  const { hide } = options;
  try {
    return reportOn(workspace, { hide, keepsNotes: true, merged: true }, (request, hider) =>
      new Check(request, hider, options).run(),
    );
  } catch (error) {
    const faults = diagnosticsOf(error).filter(isError);
    if (faults.some(({ code }) => code === "tree-not-found")) throw error;
    const findings = new Hider(hide).show(() => faults).map((each): Finding => ({ ...each, nodes: [] }));
    const report = { ok: false, nodes: 0, classes: 0, partlyChecked: [], findings };
    return { report, ids: [], isPlainPillar: false, failsForGaps: false };
  }
}
