import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import type { Findings, Level } from "../../base/diagnostics/findings.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import { LIMITS } from "../../base/values/limits.js";
import { Opaque } from "../../base/values/value.js";
import { chainTo } from "../../model/hierarchy.js";
import type { NodeContext, NodeInputs } from "../../model/resolution.js";
import type { ClassFile, Search } from "../../model/tree.js";
import type { TreeFile } from "../../sources/files.js";
import type { TemplateContext } from "../../template/context.js";
import type { Document, UnresolvedName } from "../document/document.js";
import { entriesOf } from "../document/unresolved.js";
import type { SharedMerges } from "../expand/shared-merges.js";
import { ambiguousClass, classCycle, classNotFound, emptyGlob, unknownClassName } from "./class-faults.js";
import type { ClassIndex } from "./class-index.js";
import { type ClassNaming, expandName } from "./class-name.js";
import type { ChosenName, ClassHierarchy, ClassVisit } from "./hierarchy.js";
import type { DocumentLoader } from "./loader.js";
import { templateContext } from "./template-context.js";

/** How a dialect orders classes. */
export interface WalkRules {
  readonly naming: ClassNaming;
  /** How the metadata lists classes. `merged`: in merge order. `written`: each file's names, after those they bring in. */
  readonly classList: "merged" | "written";
  /** Whose value a reference in a class name takes, where both set one. */
  readonly classNameWinner: "node" | "classes";
  /** What a missing class counts as, if not the dialect's usual level. */
  missingClassLevel(name: string): Level | undefined;
  /** Layers that come from no file, between the given classes and the node's own. */
  builtInLayers(id: string, node: Document, inputs: NodeInputs): readonly Document[];
}

/** What a walk needs of its tree. */
export interface WalkTools {
  readonly rules: WalkRules;
  readonly classes: ClassIndex;
  readonly loader: DocumentLoader;
  readonly merges: SharedMerges;
}

/** Where a walk starts. */
export interface StartingPoint {
  readonly id: string;
  /** The node's file; or an empty document, where it has none. */
  readonly own: TreeFile | Document;
  /** Classes that come before the file's own: from patterns, or from the caller. */
  readonly given: Document;
  /** Whether the caller named the given classes, so that each must exist. */
  readonly requiresGiven: boolean;
}

interface Frame {
  readonly visit: ClassVisit;
  readonly file: ClassFile | undefined;
  /** How many of the file's names have been taken. */
  taken: number;
  /** What is left of the last glob's matches, the next one last. */
  matches: string[];
}

/** Depth first: a class's parents before it, each class once, and the node last. It keeps its own stack. */
export class ClassWalk {
  /** In the order of reading, which is what templates see as the pillar so far. */
  private readonly read: Document[] = [];
  private readonly template: TemplateContext;
  private readonly findings: Findings;
  private readonly stack: Frame[] = [];
  private readonly reached = new Map<string, "under way" | "finished">();
  private readonly visits: ClassVisit[] = [];
  private readonly classes = new Set<string>();
  /** The optional classes that do not exist. */
  private readonly leftOut = new Set<UnresolvedName>();
  private readonly chosen: ChosenName[] = [];
  private readonly gaps: Diagnostic[] = [];
  private complete = true;
  private hasUnknownName = false;

  constructor(
    private readonly tools: WalkTools,
    private readonly start: StartingPoint,
    private readonly context: NodeContext,
  ) {
    this.findings = context.findings;
    this.template = templateContext(start.id, context, this.read, tools.merges);
  }

  /** Reports faults to the findings. Throws a `TreeError` only past a limit. */
  walk(): ClassHierarchy {
    const { id, own, given } = this.start;
    const document = "path" in own ? this.tools.loader.load(own, this.template, this.context.mode) : own;
    const node = this.enter(document);
    // The stack gives these back in reverse.
    const before = [
      ...(given.classes.length > 0 ? [given] : []),
      ...this.tools.rules.builtInLayers(id, document, this.context.inputs),
    ];
    for (const layer of before.reverse()) this.enter(layer, node);
    for (let frame = this.stack.at(-1); frame !== undefined; frame = this.stack.at(-1)) this.step(frame);
    const { visits, complete, gaps, chosen, read } = this;
    return {
      id,
      visits,
      classes: [...this.classes],
      node,
      complete,
      gaps,
      chosen,
      mayQuery: read.some(({ mayQuery }) => mayQuery),
      mayExport: !complete || read.some(({ exports, exportFaults }) => exports !== undefined || exportFaults?.[0]),
      mayReadMore: this.hasUnknownName || read.some(({ mayReadMore }) => mayReadMore),
    };
  }

  /** Takes the next match of the frame's glob, or else its next name, or else leaves it. */
  private step(frame: Frame): void {
    const match = frame.matches.pop();
    if (match === undefined) frame.taken++;
    const name = frame.visit.document.classes[frame.taken - 1];
    if (name === undefined) this.leave(frame);
    else if (match === undefined) this.take(name, frame);
    else this.include(match, name, frame.visit, "by a glob");
  }

  private enter(document: Document, includedBy?: ClassVisit, file?: ClassFile, via?: UnresolvedName): ClassVisit {
    const visit: ClassVisit = {
      file: document.file,
      pillars: entriesOf(document.pillars),
      exports: entriesOf(document.exports),
      rendering: document.rendering,
      className: file?.name,
      document,
      includedBy,
      via,
      parents: [],
    };
    for (const finding of document.diagnostics) this.report(finding, visit);
    for (const gap of document.gaps ?? []) this.noteGap(gap, visit);
    if (document.isPartial || document.mayReadMore || document.rendering?.unanswered[0]) this.complete = false;
    this.read.push(document);
    this.stack.push({ visit, file, taken: 0, matches: [] });
    return visit;
  }

  private leave({ visit, file }: Frame): void {
    const { classList, naming } = this.tools.rules;
    this.stack.pop();
    this.visits.push(visit);
    if (file !== undefined) this.reached.set(file.name, "finished");
    if (classList === "written") {
      for (const name of visit.document.classes) {
        if (!this.leftOut.has(name)) this.classes.add(naming.absolute(name.written, file) ?? name.written);
      }
    } else if (file !== undefined) this.classes.add(file.name);
  }

  private take(name: UnresolvedName, frame: Frame): void {
    const { naming } = this.tools.rules;
    const { visit } = frame;
    const text = typeof name.value === "string" ? name.value : this.expand(name, visit);
    if (text === undefined) return;
    const absolute = naming.absolute(text, frame.file);
    if (absolute === undefined) {
      this.reportMissing(text, name, visit, () => "its dots climb out of the classes folder");
      return;
    }
    const glob = name.isLiteral ? undefined : naming.glob(absolute);
    if (glob === undefined) this.include(naming.canonical(absolute), name, visit, "by name");
    else frame.matches = this.matchesOf(glob, name, visit).reverse();
  }

  private matchesOf(glob: string, via: UnresolvedName, visit: ClassVisit): string[] {
    const { classes } = this.tools;
    const search = classes.match(glob);
    this.reportFaults(search, via, visit);
    if (isAbsent(search) && !via.isOptional && this.findings.wants("empty-glob", "warning")) {
      this.report(emptyGlob(glob, via.positions(), classes.suggestGlob(glob)), visit);
      if (this.findings.failed) this.complete = false;
    }
    return [...search.found];
  }

  private include(className: string, via: UnresolvedName, visit: ClassVisit, how: "by name" | "by a glob"): void {
    const state = this.reached.get(className);
    // A glob may well match the class that holds it, and means no cycle by that.
    if (state === "under way" && how === "by a glob") return;
    const { classes, loader } = this.tools;
    if (via.isOptional && isAbsent(classes.find(className))) {
      this.leftOut.add(via);
      return;
    }
    visit.parents.push({ className, via });
    if (state === "under way") {
      this.report(classCycle(chainTo(visit), className, via.positions(), "remove one of these includes"), visit);
    }
    if (state !== undefined) return;
    const search = classes.find(className);
    const [file] = search.found;
    if (file === undefined) {
      if (search.faults.length > 0) this.reportFaults(search, via, visit);
      else this.reportMissing(className, via, visit, () => classes.suggest(className));
      return;
    }
    if (search.found.length > 1) this.report(ambiguousClass(search.found), visit);
    if (chainIsTooLong(this.stack)) {
      throw fault("limit-exceeded", `a chain of classes is longer than ${LIMITS.chain}`, via.positions());
    }
    this.reached.set(className, "under way");
    this.enter(loader.load(file, this.template, this.context.mode), visit, file, via);
  }

  /** Looks a name's references up in the classes finished so far and the node's own pillars. */
  private expand(name: UnresolvedName, visit: ClassVisit): string | undefined {
    const finished = this.visits.map(({ document }) => document.pillars);
    const own = this.read[0]?.pillars;
    const layers = this.tools.rules.classNameWinner === "node" ? [...finished, own] : [own, ...finished];
    const faults: Diagnostic[] = [];
    const collect = (finding: Diagnostic): void => {
      // The real merge judges these, with the layers in their real order.
      if (finding.code !== "final-value") faults.push(finding);
    };
    const text = expandName(name, "a class", this.tools.merges.preview(layers, collect), collect);
    const wasComplete = this.complete;
    for (const finding of faults) {
      if (finding.code !== "unresolved-reference") this.report(finding, visit);
      else if (wasComplete) this.report(unresolvedInName(finding), visit);
    }
    if (faults.length > 0 || text === undefined) return undefined;
    if (text instanceof Opaque) {
      this.complete = false;
      this.hasUnknownName = true;
      this.noteGap(unknownClassName(text, name.positions()), visit);
      return undefined;
    }
    this.chosen.push({ name, text, visit });
    return text;
  }

  private reportMissing(
    className: string,
    via: UnresolvedName,
    visit: ClassVisit,
    help: () => string | undefined,
  ): void {
    const isRequired = this.start.requiresGiven && visit.document === this.start.given;
    const severity = isRequired ? "error" : "warning";
    const level = this.tools.rules.missingClassLevel(className);
    if (!this.findings.wants("class-not-found", severity, level)) return;
    this.findings.add({ ...classNotFound(className, via.positions(), help()), severity }, chainTo(visit), level);
    if (this.findings.failed) this.complete = false;
  }

  private reportFaults({ faults }: Search<unknown>, via: UnresolvedName, visit: ClassVisit): void {
    for (const finding of faults.flatMap(({ diagnostics }) => diagnostics)) {
      this.report({ ...finding, positions: [...finding.positions, ...via.positions()] }, visit);
    }
  }

  private noteGap(gap: Diagnostic, visit: ClassVisit): void {
    this.gaps.push({ ...gap, chain: chainTo(visit) });
  }

  private report(finding: Diagnostic, visit: ClassVisit): void {
    if (isError(finding)) this.complete = false;
    this.findings.add(finding, chainTo(visit));
  }
}

function isAbsent({ found, faults }: Search<unknown>): boolean {
  return found.length + faults.length === 0;
}

function unresolvedInName(finding: Diagnostic): Diagnostic {
  const reason = "a class name sees only the node and the classes before it";
  return { ...finding, severity: "error", help: finding.help === undefined ? reason : `${reason}; ${finding.help}` };
}

function chainIsTooLong(stack: readonly Frame[]): boolean {
  return stack.length > LIMITS.chain && stack.filter(({ file }) => file !== undefined).length >= LIMITS.chain;
}
