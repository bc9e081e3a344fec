import { posix } from "node:path";
import { type Diagnostic, diagnostic, faultKey, isError } from "../base/diagnostics/diagnostic.js";
import { Findings } from "../base/diagnostics/findings.js";
import { SourceFile, startOf } from "../base/diagnostics/source.js";
import { diagnosticsOf } from "../base/diagnostics/tree-error.js";
import type { Hierarchy, Name } from "../model/hierarchy.js";
import type { Review } from "../model/tree.js";
import { hasTemplateSyntax } from "../template/file-template.js";
import type { Environment, ListedSls } from "./environment.js";
import { environmentNotFound, slsNotFound } from "./faults.js";
import { Minion, type Shared } from "./minion.js";
import { isInUse } from "./roots.js";
import type { Top } from "./top.js";
import type { TopEntry } from "./top-file.js";
import { includedNames, Walk } from "./walk.js";

const IMPORT = /\{%[-+]?\s*(?:include|import\w*|from|extends)\s[^%]*?([^\s"']+\.sls)["']/g;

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
  private readonly seen = new WeakSet<TopEntry>();
  private readonly seenMatching = new WeakSet<TopEntry>();
  /** By where they are written. */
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
    if (!(walk instanceof Walk)) return;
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

  private takeTop({ top, topFiles, minion }: Walk): void {
    for (const file of [...topFiles, ...minion.imported]) this.reached.add(file);
    for (const [environment, entries] of top.entries) {
      for (const entry of isInUse(minion.environments, environment) ? entries : []) {
        if (!this.seen.has(entry)) this.targets.set(faultKey(unusedTarget(entry)), entry);
        this.seen.add(entry);
      }
    }
  }

  /** With no minion to render the top for, only the faults that every minion would meet are reported. */
  private checkTop(): Top {
    const found = new Findings(this.shared.settings);
    const walk = new Walk(this.anyMinion, found);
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
            "unused-target",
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
      : found.all();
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
      for (const file of found) if (file.name !== "top") files.set(file.path, { ...file, environment });
    }
    const imported = new Set([...files.keys(), ...this.reached].flatMap((path) => this.importsIn(path)));
    return [...files.values()].filter(({ path }) => !this.reached.has(path) && !imported.has(path));
  }

  /** The paths that a file's imports may mean, going by its text: beside it, or in any root. */
  private importsIn(path: string): string[] {
    const folders = [
      posix.dirname(path),
      ...[...this.anyMinion.environments.byName.values()].flatMap((each) => each.folders),
    ];
    const names = Array.from(this.shared.cache.textOf(path).matchAll(IMPORT), ([, name = ""]) => name);
    return names.flatMap((name) => folders.map((folder) => posix.join(folder, name)));
  }

  /** Less those that a broken or partly known file may bring in, going by its text. */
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

  private report(found: Diagnostic): void {
    this.findings.add(found, []);
  }

  private guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      for (const found of diagnosticsOf(error)) this.report(found);
    }
  }
}
