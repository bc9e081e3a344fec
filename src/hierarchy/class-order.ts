import { type Diagnostic, isError } from "../diagnostics/diagnostic.js";
import type { Findings } from "../diagnostics/findings.js";
import { fault } from "../diagnostics/tree-error.js";
import { automaticParameters } from "../dialects/reclass/automatic-parameters.js";
import { type Document, emptyDocument, type Name } from "../document/document.js";
import { type NodeInputs, templateContext } from "../engine/template-context.js";
import type { Tree } from "../engine/tree.js";
import type { SharedMerges } from "../expand/shared-merges.js";
import type { TemplateContext } from "../template/context.js";
import { isGlob } from "../values/glob.js";
import { LIMITS } from "../values/limits.js";
import { ambiguousClass, classCycle, classNotFound, ignoredLevel } from "./class-faults.js";
import { type ClassFile, canonicalName, type Search } from "./class-index.js";
import { absoluteName, expandName } from "./class-name.js";
import { chainTo, type Hierarchy, type Visit } from "./hierarchy.js";
import type { NodeDefinition } from "./node-definition.js";

interface Frame {
  readonly visit: Visit;
  readonly file: ClassFile | undefined;
  /** The next of the file's names to take. */
  next: number;
  /** What is left of the last glob's matches, the next one last. */
  matches: string[];
}

/** Depth first: a class's parents before it, each class once, and the node last. It keeps its own stack. */
export class ClassWalk {
  private readonly read: Document[] = [];
  private readonly context: TemplateContext;
  private readonly stack: Frame[] = [];
  /** True once a class is finished; false while its parents are being walked. */
  private readonly reached = new Map<string, boolean>();
  private readonly visits: Visit[] = [];
  private readonly classes = new Set<string>();
  private readonly chosen: Hierarchy["chosen"][number][] = [];
  private complete = true;

  constructor(
    private readonly tree: Tree,
    private readonly merges: SharedMerges,
    private readonly subject: NodeDefinition,
    inputs: NodeInputs,
    private readonly findings: Findings,
  ) {
    this.context = templateContext(subject.id, inputs, this.read, merges);
  }

  /** Reports faults to the findings. Throws a `TreeError` only past a limit. */
  walk(): Hierarchy {
    const { id, file, given } = this.subject;
    const own = file === undefined ? emptyDocument(id || "the command") : this.tree.loader.load(file, this.context);
    const node = this.enter(own, undefined, undefined, undefined);
    const automatic = automaticParameters(id, own, this.tree.settings);
    if (automatic !== undefined) this.enter(automatic, undefined, node, undefined);
    if (given.classes.length > 0) this.enter(given, undefined, node, undefined);
    for (let frame = this.stack.at(-1); frame !== undefined; frame = this.stack.at(-1)) {
      const names = frame.visit.document.classes;
      const match = frame.matches.pop();
      const name = names[match === undefined ? frame.next++ : frame.next - 1];
      if (name === undefined) this.leave(frame);
      else if (match === undefined) this.take(name, frame);
      else this.include(match, name, frame, true);
    }
    return { id, visits: this.visits, classes: [...this.classes], node, complete: this.complete, chosen: this.chosen };
  }

  private enter(
    document: Document,
    file: ClassFile | undefined,
    child: Visit | undefined,
    via: Name | undefined,
  ): Visit {
    const visit: Visit = { className: file?.name, document, child, via, parents: [] };
    for (const found of document.diagnostics) this.report(found, visit);
    this.read.push(document);
    this.stack.push({ visit, file, next: 0, matches: [] });
    return visit;
  }

  private leave({ visit, file }: Frame): void {
    const { dialect } = this.tree.settings;
    this.stack.pop();
    this.visits.push(visit);
    if (file !== undefined) this.reached.set(file.name, true);
    if (dialect.classList === "written") {
      for (const { written } of visit.document.classes)
        this.classes.add(absoluteName(written, file, dialect) ?? written);
    } else if (file !== undefined) this.classes.add(file.name);
  }

  private take(name: Name, frame: Frame): void {
    const { dialect } = this.tree.settings;
    const text = typeof name.value === "string" ? name.value : this.expand(name, frame.visit);
    if (text === undefined) return;
    const absolute = absoluteName(text, frame.file, dialect);
    if (absolute === undefined) this.reportMissing(text, name, frame.visit, "its dots climb out of the classes folder");
    else if (!dialect.looseClassNames) this.include(absolute, name, frame, false);
    else if (isGlob(absolute)) {
      const search = this.tree.classes.match(absolute.replaceAll("/", "."));
      this.reportFaults(search, name, frame.visit);
      frame.matches = search.found.toReversed();
    } else this.include(canonicalName(absolute), name, frame, false);
  }

  private include(className: string, via: Name, { visit }: Frame, globbed: boolean): void {
    const finished = this.reached.get(className);
    if (finished !== false || !globbed) visit.parents.push({ className, via });
    if (finished === false && !globbed) {
      this.report(classCycle(chainTo(visit), className, via.positions(), "remove one of these includes"), visit);
    }
    if (finished !== undefined) return;
    const search = this.tree.classes.find(className);
    const [file] = search.found;
    if (file === undefined) {
      if (search.faults.length > 0) this.reportFaults(search, via, visit);
      else this.reportMissing(className, via, visit, this.tree.classes.suggest(className));
      return;
    }
    if (search.found.length > 1) this.report(ambiguousClass(search.found), visit);
    if (chainIsTooLong(this.stack))
      throw fault("limit-exceeded", `a chain of classes is longer than ${LIMITS.chain}`, via.positions());
    this.reached.set(className, false);
    this.enter(this.tree.loader.load(file.path, this.context), file, visit, via);
  }

  /** Looks a name's references up in the classes finished so far and the node's own pillars. */
  private expand(name: Name, visit: Visit): string | undefined {
    const finished = this.visits.map(({ document }) => document.pillars);
    const own = this.read[0]?.pillars;
    const wasComplete = this.complete;
    let resolved = true;
    const report = (found: Diagnostic): void => {
      // The real merge judges these, with the layers in their real order.
      if (found.code === "final-value") return;
      resolved = false;
      const help = `a class name sees only the node and the classes before it${found.help?.startsWith("did") ? `; ${found.help}` : ""}`;
      if (found.code !== "unresolved-reference") this.report(found, visit);
      else if (wasComplete) this.report({ ...found, severity: "error", help }, visit);
    };
    const layers = this.tree.settings.dialect.classNameWinner === "node" ? [...finished, own] : [own, ...finished];
    const text = expandName(name, "a class", this.merges.preview(layers, report), report);
    if (!resolved || text === undefined) return undefined;
    this.chosen.push({ name, text, visit });
    return text;
  }

  private reportMissing(className: string, via: Name, visit: Visit, help: string | undefined): void {
    const named = this.subject.named && visit.document === this.subject.given;
    const found = classNotFound(className, via.positions(), help);
    const level = ignoredLevel(className, this.tree.settings);
    this.findings.add(named ? { ...found, severity: "error" } : found, chainTo(visit), level);
    if (this.findings.failed) this.complete = false;
  }

  private reportFaults({ faults }: Search<unknown>, via: Name, visit: Visit): void {
    for (const found of faults.flatMap(({ diagnostics }) => diagnostics)) {
      this.report({ ...found, positions: [...found.positions, ...via.positions()] }, visit);
    }
  }

  private report(found: Diagnostic, visit: Visit): void {
    if (isError(found)) this.complete = false;
    this.findings.add(found, chainTo(visit));
  }
}

function chainIsTooLong(stack: readonly Frame[]): boolean {
  return stack.length > LIMITS.chain && stack.filter(({ file }) => file !== undefined).length >= LIMITS.chain;
}
