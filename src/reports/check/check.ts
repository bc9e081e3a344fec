import { type Diagnostic, diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { Findings } from "../../base/diagnostics/findings.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import type { Review, Tree } from "../../model/tree.js";
import { Fleet, type Progress } from "../../workspace/fleet.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { Excerpts } from "../hiding/excerpts.js";
import { Hider } from "../hiding/hider.js";
import type { Hiding } from "../hiding/levels.js";
import { type Finding, Tally } from "../tally.js";
import { ClassReview } from "./class-review.js";
import { StateFiles } from "./state-files.js";
import { bypassedFolders } from "./stray-files.js";
import { isVendored } from "./vendored.js";

export interface CheckReport {
  /** False when there is an error or a warning. */
  readonly ok: boolean;
  /** How many there are. */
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
  /** True for a plain pillar, whose classes are SLS files and whose nodes are only those that the caller names. */
  readonly isPlainPillar: boolean;
  /** Whether some of the errors only say that a node could not be checked in full. */
  readonly failsForGaps: boolean;
}

export interface CheckOptions {
  /** Which values to keep out of excerpts and help; `secrets` by default. */
  readonly hide?: Hiding | undefined;
  readonly progress?: Progress | undefined;
}

function nothingChecked(kind: Tree["kind"]): Diagnostic {
  const help =
    kind === "plain"
      ? "a plain pillar does not list its minions: name them with --ids or --grains-by-node"
      : "name the minions that have no node file with --ids";
  return diagnostic("warning", "nothing-checked", "no node was checked", [], help);
}

/** One run of `check` over one state of a tree. */
class Check {
  private readonly tally = new Tally();
  private readonly ids: string[] = [];
  private readonly partlyChecked: string[] = [];
  private readonly review: Review | ClassReview;

  constructor(
    private readonly request: Request,
    private readonly stateFiles: StateFiles | undefined,
    private readonly hider: Hider,
  ) {
    const { tree } = request;
    this.review = tree.kind === "plain" ? tree.startReview() : new ClassReview(tree, request);
  }

  run(progress: Progress | undefined): Checked {
    const { tree } = this.request;
    const fleet = new Fleet(this.request, { progress, onAbsent: (absence, id) => this.tally.add(absence, id) });
    this.add(fleet.faults);
    for (const attempt of fleet.attempts()) this.addNode(attempt);
    this.add(this.review.finish());
    const { ids, partlyChecked } = this;
    this.addAtLevels([...bypassedFolders(tree), ...(ids.length === 0 ? [nothingChecked(tree.kind)] : [])]);
    const excerpts = new Excerpts(this.hider, tree.cache);
    const findings = this.tally.findings().map((finding) => excerpts.diagnostic(finding));
    const ok = findings.every(({ severity }) => severity === "note");
    const classes = tree.classes.all().found.length;
    const report = { ok, nodes: ids.length, classes, partlyChecked, findings };
    const failsForGaps = partlyChecked.length > 0 && !tree.settings.allowUnknown;
    return { report, ids, isPlainPillar: tree.kind === "plain", failsForGaps };
  }

  /** Templates see the same inputs for the top as for the pillar, so one attempt judges both. */
  private addNode(attempt: Attempt): void {
    const { id, node, diagnostics, resolution } = attempt;
    this.ids.push(id);
    this.add(diagnostics, id);
    const hierarchy = resolution?.hierarchy;
    if (resolution === undefined || hierarchy === undefined) {
      if (this.review instanceof ClassReview) this.review.addUnwalked(id);
      return;
    }
    this.review.add(hierarchy, node === undefined);
    if (diagnostics.length + hierarchy.gaps.length > 0) this.hider.learnNode(attempt, attempt.inputs);
    this.addGaps(hierarchy.gaps, id);
    // A state with no file fails the highstate, so it counts in a vendored folder too.
    if (node !== undefined) this.tally.addAll(this.stateFiles?.missing(node, resolution.mentions) ?? [], id);
  }

  /** What was not looked at fails the run, unless the site has chosen to accept that. */
  private addGaps(gaps: readonly Diagnostic[], id: string): void {
    if (gaps.length === 0) return;
    this.partlyChecked.push(id);
    const severity = this.request.settings.allowUnknown ? "note" : "error";
    for (const gap of gaps) this.add([{ ...gap, severity }], id);
  }

  /** For what the check itself finds, and so has not yet met the setting `rules`. */
  private addAtLevels(diagnostics: readonly Diagnostic[], ids: readonly string[] = []): void {
    const findings = new Findings(this.request.settings, true);
    for (const each of diagnostics) findings.add(each, []);
    for (const id of ids.length > 0 ? ids : [undefined]) this.add(findings.all(), id);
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
export function checkTree(workspace: Workspace, { hide = "secrets", progress }: CheckOptions = {}): Checked {
  try {
    return workspace.read({ forReport: true, keepsNotes: true }, (request) => {
      const { states = [] } = workspace.options;
      const stateFiles = states.length === 0 ? undefined : new StateFiles(states, request);
      return new Check(request, stateFiles, new Hider(hide, request.settings)).run(progress);
    });
  } catch (error) {
    const faults = diagnosticsOf(error).filter(isError);
    if (faults.some(({ code }) => code === "tree-not-found")) throw error;
    const excerpts = new Excerpts(new Hider(hide));
    const findings = faults.map((found): Finding => ({ ...excerpts.diagnostic(found), nodes: [] }));
    return {
      report: { ok: false, nodes: 0, classes: 0, partlyChecked: [], findings },
      ids: [],
      isPlainPillar: false,
      failsForGaps: false,
    };
  }
}
