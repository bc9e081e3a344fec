import { posix } from "node:path";
import { type Diagnostic, diagnostic, faultKey, isError } from "../base/diagnostics/diagnostic.js";
import { Findings } from "../base/diagnostics/findings.js";
import { SourceFile, startOf } from "../base/diagnostics/source.js";
import { diagnosticsOf } from "../base/diagnostics/tree-error.js";
import type { Hierarchy, Name } from "../model/hierarchy.js";
import type { Review } from "../model/tree.js";
import { analyse, mayName } from "../template/analyse.js";
import { hasTemplateSyntax } from "../template/language.js";
import type { Environment, ListedSls } from "./environment.js";
import { environmentNotFound, slsNotFound } from "./faults.js";
import { Minion, type Shared } from "./minion.js";
import type { Top } from "./top.js";
import type { TopEntry } from "./top-file.js";
import { includedNames, PillarWalk } from "./walk.js";

/** An SLS file that no minion gets. */
interface Unreached extends ListedSls {
  readonly environment: Environment;
}

/** A line with no template syntax is the same for every minion that gets it. */
function isFixed(name: Name): boolean {
  return name.positions().every(({ excerpt = "" }) => !hasTemplateSyntax(excerpt));
}

function unusedTarget({ target }: TopEntry): Diagnostic {
  return diagnostic("note", "unused-target", "no minion matches this target", target.positions());
}

/** What `check` can say once it has seen the whole fleet: of the targets and the files that no minion gets. */
export class PillarReview implements Review {
  private readonly findings: Findings;
  /** Stands for any minion, to read what does not depend on one. */
  private readonly anyMinion: Minion;
  private readonly seen = new WeakSet<TopEntry | readonly TopEntry[]>();
  private readonly seenMatching = new WeakSet<TopEntry>();
  /** Every target that a minion has met, keyed by where it is written. */
  private readonly targets = new Map<string, TopEntry>();
  private readonly matchedTargets = new Set<string>();
  private readonly reached = new Set<string>();
  private readonly doubtful = new Set<string>();
  private hasMinions = false;

  constructor(private readonly shared: Shared) {
    this.findings = new Findings(shared.settings, true);
    this.anyMinion = new Minion("minion.example.com", {}, { forReport: true }, shared);
  }

  add(walk: Hierarchy): void {
    if (!(walk instanceof PillarWalk)) return;
    this.hasMinions = true;
    this.takeTop(walk);
    for (const entry of walk.matched) {
      if (!this.seenMatching.has(entry)) this.matchedTargets.add(faultKey(unusedTarget(entry)));
      this.seenMatching.add(entry);
    }
    for (const { file } of walk.visits) this.reached.add(file);
    for (const file of walk.doubtful) this.doubtful.add(file);
  }

  finish(): readonly Diagnostic[] {
    const top = this.checkTop();
    this.guarded(() => this.noteHiddenTops());
    for (const [key, entry] of this.targets) {
      if (this.matchedTargets.has(key)) continue;
      this.guarded(() => this.checkTarget(entry, top));
      if (this.hasMinions) this.report(unusedTarget(entry));
    }
    const unreached = this.unreachedFiles();
    for (const file of unreached) this.guarded(() => this.checkFile(file, top));
    for (const { name, path } of this.hasMinions ? this.surelyUnused(unreached) : []) {
      this.report(diagnostic("note", "unused-class", `no minion gets the SLS "${name}"`, [startOf(path)]));
    }
    return this.findings.all();
  }

  private takeTop(walk: PillarWalk): void {
    for (const file of [...walk.topFiles, ...walk.minion.imported]) this.reached.add(file);
    for (const [, entries] of walk.targetsInUse()) {
      if (this.seen.has(entries)) continue;
      this.seen.add(entries);
      for (const entry of entries) {
        if (!this.seen.has(entry)) this.targets.set(faultKey(unusedTarget(entry)), entry);
        this.seen.add(entry);
      }
    }
  }

  /** With no minion to render the top for, only the faults that every minion would meet are reported. */
  private checkTop(): Top {
    const findings = new Findings(this.shared.settings);
    const walk = new PillarWalk(this.anyMinion, findings);
    for (const [lost, kept] of walk.top.replaced) {
      const positions = [
        ...lost.target.positions(),
        ...kept.target.positions().map((at) => ({ ...at, label: "this takes its place" })),
      ];
      const isSame = lost.names.every(({ written }) => kept.names.some((name) => name.written === written));
      if (!isSame)
        this.report(
          diagnostic(
            "note",
            "replaced-target",
            "a later top file has the same target, so Salt drops this one",
            positions,
          ),
        );
    }
    if (this.hasMinions) return walk.top;
    this.takeTop(walk);
    const isTemplate = walk.topFiles.some((path) => hasTemplateSyntax(this.shared.cache.textOf(path)));
    const faults = isTemplate
      ? walk.topFiles.flatMap((path) => this.shared.tops.faultsOf(this.sourceOf(path)))
      : findings.all();
    for (const fault of faults) this.report(fault);
    return walk.top;
  }

  /** The faults that a minion which matched the target would meet in the top. */
  private checkTarget(entry: TopEntry, top: Top): void {
    const { environments } = this.anyMinion;
    const verdict = this.shared.targets.judge(entry, this.anyMinion);
    if (verdict.diagnostic !== undefined && isFixed(entry.target)) this.report(verdict.diagnostic);
    const environment = environments.byName.get(entry.environment.written);
    if (environment === undefined) {
      if (entry.names.length > 0) this.report(environmentNotFound(entry.environment, environments));
      return;
    }
    for (const via of entry.ignoresMissing ? [] : entry.names.filter(isFixed)) {
      const matches = environment.matching(via.written);
      this.checkNames(matches.length > 0 ? matches : [via.written], via, environment, top);
    }
  }

  /** Of a template, only the syntax can be judged: the rest depends on a minion, or on an include's `defaults`. */
  private checkFile({ name, path, environment }: Unreached, top: Top): void {
    const source = this.sourceOf(path);
    const faults = this.shared.files.faultsOf(source);
    for (const fault of faults) this.report(fault);
    const found = environment.find(name);
    if (faults.some(isError) || found?.source !== source) return;
    const { content } = this.anyMinion.renderSls(source, environment, name, new Map());
    for (const { name: via } of content.includes) {
      if (isFixed(via)) this.checkNames(includedNames(via.written, name, found, environment), via, environment, top);
    }
  }

  private checkNames(names: readonly string[], via: Name, environment: Environment, top: Top): void {
    for (const name of names) {
      const isOptional = top.optional.get(environment.name)?.has(name);
      if (!isOptional && environment.find(name) === undefined) this.report(slsNotFound(name, via, environment));
    }
  }

  /** A file that some template imports may be no SLS at all, so it is left out. */
  private unreachedFiles(): Unreached[] {
    const files = new Map<string, Unreached>();
    for (const environment of this.anyMinion.environments.inUse) {
      const { found, faults } = environment.all();
      for (const fault of faults.flatMap(diagnosticsOf)) this.report(fault);
      for (const file of found) if (!this.shared.roots.isTop(file)) files.set(file.path, { ...file, environment });
    }
    const unreached = [...files.values()].filter(({ path }) => !this.reached.has(path));
    const readers = unreached.length === 0 ? [] : [...new Set([...files.keys(), ...this.reached])];
    const imported = new Set(readers.flatMap((path) => this.importsOf(path, unreached)));
    return unreached.filter((file) => !imported.has(file));
  }

  /** The files that a file's template may import, in any of its branches. */
  private importsOf(path: string, files: readonly Unreached[]): Unreached[] {
    const source = new SourceFile(path, this.shared.cache.textOf(path));
    // A name that is computed whole could be any file, and then none would ever be checked.
    const uses = analyse(source, this.shared.settings.slsStyle).files.filter(({ name }) => /[^/]\.sls$/.test(name));
    return uses.flatMap((use) => files.filter((file) => mayName(use, path, file.path)));
  }

  /** Salt reads only the first top file that the roots of an environment have. */
  private noteHiddenTops(): void {
    const { cache, settings } = this.shared;
    const topsOf = ({ folders }: Environment): string[] =>
      folders.map((folder) => posix.join(folder, settings.topFile)).filter((path) => cache.read(path));
    const { byName, withTops } = this.anyMinion.environments;
    const read = new Set([...byName.values()].map((environment) => topsOf(environment)[0]));
    for (const [first = "", ...later] of withTops.map(topsOf)) {
      for (const hidden of later.filter((path) => !read.has(path))) {
        const positions = [startOf(hidden), { ...startOf(first), label: "Salt reads only this one" }];
        const help = "move its targets there, or give it another name and list that under the first one's include";
        this.report(diagnostic("note", "hidden-top", "an earlier root hides this top file", positions, help));
      }
    }
  }

  /** Leaves out the files that a broken or partly known one may bring in, to judge by its text. */
  private surelyUnused(unreached: readonly Unreached[]): Unreached[] {
    const left = new Set(unreached);
    const suspects = [...this.doubtful];
    for (const path of suspects) {
      const words = new Set(this.shared.cache.textOf(path).split(/[^\w-]+/));
      for (const file of left) {
        if (!file.name.split(".").some((part) => words.has(part))) continue;
        left.delete(file);
        suspects.push(file.path);
      }
    }
    return [...left];
  }

  private sourceOf(path: string): SourceFile {
    return this.shared.cache.read(path) ?? new SourceFile(path, "");
  }

  private report(problem: Diagnostic): void {
    this.findings.add(problem, []);
  }

  private guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      for (const problem of diagnosticsOf(error)) this.report(problem);
    }
  }
}
