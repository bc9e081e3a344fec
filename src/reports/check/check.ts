import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { Schemas } from "../../classes/resolve/schemas.js";
import type { Review } from "../../model/tree.js";
import { Fleet, type Progress } from "../../workspace/fleet.js";
import type { Attempt, Request } from "../../workspace/request.js";
import type { Site } from "../../workspace/site.js";
import { Excerpts } from "../hiding/excerpts.js";
import { Hider } from "../hiding/hider.js";
import type { Hiding } from "../hiding/levels.js";
import { type Finding, Tally } from "../tally.js";
import { ClassReview } from "./class-review.js";
import { StateFiles } from "./state-files.js";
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
}

export interface CheckOptions {
  /** Folders of SLS files, where each state must be found. */
  readonly states?: readonly string[] | undefined;
  /** Which values to keep out of excerpts and help; `secrets` by default. */
  readonly hide?: Hiding | undefined;
  readonly progress?: Progress | undefined;
}

/** One run of `check` over one state of a tree. */
class Check {
  private readonly tally = new Tally();
  private readonly ids: string[] = [];
  private readonly partlyChecked: string[] = [];
  private readonly schemas: Schemas;
  private readonly review: Review | ClassReview;

  constructor(
    private readonly request: Request,
    private readonly stateFiles: StateFiles | undefined,
    private readonly hider: Hider,
  ) {
    this.schemas = new Schemas(request.tree.cache.caches);
    this.review = request.tree.startReview?.() ?? new ClassReview(request);
  }

  run(progress: Progress | undefined): Checked {
    const { tree, settings } = this.request;
    const fleet = new Fleet(this.request, { progress, onAbsent: (found, id) => this.tally.add(found, id) });
    this.add(fleet.faults);
    for (const attempt of fleet.attempts()) this.addNode(attempt);
    this.add(this.review.finish());
    const { ids, partlyChecked } = this;
    const excerpts = new Excerpts(this.hider, tree.cache);
    const findings = this.tally.findings().map((finding) => excerpts.diagnostic(finding));
    const ok = findings.every(({ severity }) => severity === "note");
    const classes = tree.classes.all().found.length;
    const report = { ok, nodes: ids.length, classes, partlyChecked, findings };
    return { report, ids, isPlainPillar: settings.nodesDir === undefined };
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
    this.review.add(hierarchy);
    if (diagnostics.length + hierarchy.gaps.length > 0) this.hider.learnNode(attempt, this.request.inputsOf(id));
    this.addGaps(hierarchy.gaps, id);
    // A state with no file fails the highstate, so it counts in a vendored folder too.
    if (node !== undefined) this.tally.addAll(this.stateFiles?.missing(node, resolution.mentions) ?? [], id);
    // A node that fails never reaches its schemas, which may be wrong themselves.
    for (const { document } of node === undefined ? hierarchy.visits : []) {
      if (document.schema !== undefined) this.add(this.schemas.faults(document.schema), id);
    }
  }

  /** To need Salt or a key is no fault, and a check that can never pass would soon be turned off. */
  private addGaps(gaps: readonly Diagnostic[], id: string): void {
    if (gaps.length === 0) return;
    this.partlyChecked.push(id);
    const severity = this.request.settings.strict ? "error" : "note";
    for (const gap of gaps) this.add([{ ...gap, severity }], id);
  }

  /** Of a vendored folder, only what fails a node is kept. */
  private add(diagnostics: readonly Diagnostic[], id?: string): void {
    for (const found of diagnostics) {
      const failsNode = id !== undefined && isError(found);
      const file = found.positions[0]?.file;
      if (failsNode || file === undefined || !isVendored(this.request.settings, file)) this.tally.add(found, id);
    }
  }
}

/** Every fault in a tree, those in its settings included. Throws a `TreeError` only when a folder is not there. */
export function checkTree(site: Site, { states = [], hide = "secrets", progress }: CheckOptions = {}): Checked {
  try {
    return site.read({ forReport: true, keepsNotes: true }, (request) => {
      const stateFiles = states.length === 0 ? undefined : new StateFiles(states, request);
      return new Check(request, stateFiles, new Hider(hide, request.settings)).run(progress);
    });
  } catch (error) {
    const faults = diagnosticsOf(error).filter(isError);
    if (faults.some(({ code }) => code === "tree-not-found")) throw error;
    const excerpts = new Excerpts(new Hider(hide));
    const findings = faults.map((found): Finding => ({ ...excerpts.diagnostic(found), nodes: [] }));
    return { report: { ok: false, nodes: 0, classes: 0, partlyChecked: [], findings }, ids: [], isPlainPillar: false };
  }
}
