import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { Findings } from "../../base/diagnostics/findings.js";
import { startOf } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import type { ClassTree } from "../../classes/resolve/class-tree.js";
import { ambiguousClass, classNotFound } from "../../classes/walk/class-faults.js";
import type { Hierarchy } from "../../model/hierarchy.js";
import type { ClassFile, Review } from "../../model/tree.js";
import type { Request } from "../../workspace/request.js";
import { readAlone } from "../lone-class.js";
import { couldMean, importedAmong, isTemplate, namesIn } from "./mentions.js";
import { strayFile, strayPaths, unusedNodes } from "./stray-files.js";
import { isVendored } from "./vendored.js";

/** In a class name that a pattern gives: a regex's group, or a reference. */
const FILLED_IN = /\\\d+|\\g<\w+>|\$\{.*\}|\$<.*>/g;

function unusedClass({ name, path }: ClassFile): Diagnostic {
  return diagnostic("note", "unused-class", `no node includes the class "${name}"`, [startOf(path)]);
}

/** What `check` can say of a tree of classes once it has seen the whole fleet: of the files that no node reads. */
export class ClassReview implements Review {
  private readonly findings: Findings;
  private readonly reached = new Set<string>();
  /** Files on a walk that was cut short, which may name more classes than were seen. */
  private readonly doubtful = new Set<string>();
  private readonly ofFailedNodes = new Set<string>();
  private hasEncryptedNames = false;

  constructor(
    private readonly tree: ClassTree,
    private readonly request: Request,
  ) {
    this.findings = new Findings(request.settings, true);
  }

  add({ visits, complete, gaps }: Hierarchy, hasFailed: boolean = false): void {
    for (const { file } of visits) {
      if (hasFailed) this.ofFailedNodes.add(file);
      this.reached.add(file);
      if (!complete) this.doubtful.add(file);
    }
    this.hasEncryptedNames ||= gaps.some(({ code }) => code === "decrypt");
  }

  /** For a node whose classes could not be walked at all. */
  addUnwalked(id: string): void {
    for (const { path } of this.tree.nodes().filesOf(id)) {
      this.reached.add(path);
      this.doubtful.add(path);
    }
  }

  finish(): Diagnostic[] {
    const { tree } = this;
    // Taken before the review reads anything itself. It has the imports whose names a template computes.
    const readByNodes = new Set(tree.cache.reads.checked.map(({ path }) => path));
    const { found, faults } = tree.classes.all();
    this.report(faults.flatMap(diagnosticsOf));
    const { ids = [], listsEveryMinion } = this.request.options;
    if (listsEveryMinion) this.report(unusedNodes(tree, ids));
    for (const file of found) if (this.ofFailedNodes.has(file.path)) this.checkSchema(file);
    const given = this.checkPatterns();
    const left = found.filter(({ path }) => !this.reached.has(path) && !readByNodes.has(path));
    const strays = strayPaths(tree).filter((path) => !readByNodes.has(path));
    if (left.length + strays.length === 0) return this.findings.all();

    const leftPaths = left.map(({ path }) => path);
    const included = importedAmong(tree, [...this.reached, ...leftPaths], [...leftPaths, ...strays]);
    const unreached = left.filter(({ path }) => !included.has(path));
    const own = unreached.filter(({ path }) => !isVendored(tree.settings, path));
    for (const file of own) this.checkAlone(file);
    const classes = own.filter((file) => this.isPreferred(file));
    this.checkCycles(classes);
    if (!this.hasEncryptedNames && classes.length > 0) {
      const used = this.perhapsUsed(given, unreached);
      this.report(classes.filter(({ name }) => !used.has(name)).map(unusedClass));
    }
    this.report(strays.filter((path) => !included.has(path)).map(strayFile));
    return this.findings.all();
  }

  /** In place of `finish`, where only some nodes were seen: the faults of those classes among `paths` that none read. */
  finishSome(paths: readonly string[]): Diagnostic[] {
    const { classes, settings } = this.tree;
    const left = paths.filter((path) => !this.reached.has(path) && !isVendored(settings, path));
    for (const file of classes.all().found) if (left.includes(file.path)) this.checkAlone(file);
    return this.findings.all();
  }

  /** Reports the classes that node patterns give and that do not exist. Gives every name, with `*` for its open parts. */
  private checkPatterns(): string[] {
    const names: string[] = [];
    for (const pattern of this.tree.settings.nodePatterns) {
      for (const written of pattern.classes) {
        const open = written.replace(FILLED_IN, "*");
        names.push(open);
        if (open !== written || pattern.isOptional(written)) continue;
        for (const name of this.tree.classesNamed(written, undefined)) this.requireClass(name, pattern.positions);
      }
    }
    return names;
  }

  /** The faults of a class that do not depend on a node. */
  private checkAlone(file: ClassFile): void {
    const spellings = this.tree.classes.find(file.name).found;
    if (spellings.length > 1) this.report([ambiguousClass(spellings)]);
    const { lone, isCertain, parents } = readAlone(this.request, file);
    this.report(lone.diagnostics.filter(isCertain));
    for (const { name, via } of parents) this.requireClass(name, via.positions());
  }

  /** A node that fails never reaches its schemas, which may be wrong themselves. */
  private checkSchema(file: ClassFile): void {
    const { lone, isCertain } = readAlone(this.request, file);
    this.report(lone.diagnostics.filter((fault) => fault.code === "invalid-schema" && isCertain(fault)));
  }

  /** One real walk through all of them, of which only the cycles count. */
  private checkCycles(classes: readonly ClassFile[]): void {
    const { settings } = this.tree;
    const names = classes.map(({ name }) => name);
    const { diagnostics } = this.tree.classesAlone("", names).begin({
      inputs: {},
      mode: this.request.mode,
      findings: new Findings({ ...settings, rules: { ...settings.rules, "class-not-found": "off" } }),
      peers: () => ({ exporters: [], answers: new Map() }),
    });
    const cycles = diagnostics.filter(
      ({ code, positions }) => code === "class-cycle" && !this.reached.has(positions[0]?.file ?? ""),
    );
    this.report(cycles.map((cycle) => ({ ...cycle, chain: [] })));
  }

  /** The classes that a minion with other grains or with no file may get, or that a mended file would bring in. */
  private perhapsUsed(given: readonly string[], unreached: readonly ClassFile[]): Set<string> {
    const { tree } = this;
    const classAt = new Map(tree.classes.all().found.map((file) => [file.path, file]));
    const candidates = new Map(unreached.map((file) => [file.name, file]));
    const unsure = [...this.reached].filter((path) => this.doubtful.has(path) || isTemplate(tree, path));
    // The loop also visits the names that it adds.
    const names = new Set([...given, ...unsure.flatMap((path) => namesIn(tree, path, classAt.get(path)))]);
    const used = new Set<string>();
    for (const name of names) {
      for (const file of couldMean(name, candidates)) {
        candidates.delete(file.name);
        used.add(file.name);
        for (const next of namesIn(tree, file.path, file)) names.add(next);
      }
    }
    return used;
  }

  private isPreferred({ name, path }: ClassFile): boolean {
    return this.tree.classes.find(name).found[0]?.path === path;
  }

  private requireClass(name: string, positions: readonly Position[]): void {
    const { classes } = this.tree;
    const { found, faults } = classes.find(name);
    const level = this.tree.missingClassLevel(name);
    if (found.length + faults.length > 0 || !this.findings.wants("class-not-found", "warning", level)) return;
    this.findings.add(classNotFound(name, positions, classes.suggest(name)), [], level);
  }

  private report(diagnostics: readonly Diagnostic[]): void {
    for (const each of diagnostics) this.findings.add(each, []);
  }
}
