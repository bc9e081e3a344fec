/**
 * Finds and renders the files that one minion gets, as Salt's `get_tops`, `top_matches` and `render_pstate` do.
 * It merges nothing: it gives a tree of steps, which steps.ts merges.
 *
 * Three of Salt's habits shape the result, and are kept:
 * - A file is rendered for its first include. A later include gets the file's own keys, less those of its includes.
 * - A plain name in `include` is matched twice, as written and as a relative name, and so is merged twice.
 * - An include with no options has the `defaults` of the one before it, or else those of its file.
 */

import { type Diagnostic, diagnostic, isError } from "../base/diagnostics/diagnostic.js";
import type { Findings } from "../base/diagnostics/findings.js";
import { diagnosticsOf, fault } from "../base/diagnostics/tree-error.js";
import { LIMITS } from "../base/values/limits.js";
import { isReadable } from "../base/values/opacity.js";
import type { Key, Value } from "../base/values/value.js";
import { chainTo, type Hierarchy, type Name, type Visit } from "../model/hierarchy.js";
import type { RenderedFile } from "../template/sls/renderer.js";
import type { Environment, FoundSls } from "./environment.js";
import { environmentNotFound, slsNotFound } from "./faults.js";
import type { Minion } from "./minion.js";
import { isInUse, qualifiedName } from "./roots.js";
import type { IncludedStep, MergeStep } from "./steps.js";
import type { Top } from "./top.js";
import type { TopEntry, TopFile } from "./top-file.js";

/** The names that an entry of `include` stands for, in the file `sls`. Throws a `TreeError`. */
export function includedNames(written: string, sls: string, { isInit }: FoundSls, environment: Environment): string[] {
  const asAbsolute = environment.matching(written.replace(/^\.+/, "").replaceAll("/", "."));
  const folders = sls.split(".").slice(0, isInit ? undefined : -1);
  const name = written.startsWith(".") ? [...folders, written.slice(1)].join(".") : written;
  const names = [...asAbsolute, ...environment.matching(name)];
  return names.length > 0 ? names : [name];
}

/** A visit whose includes are still being followed. */
interface OpenVisit extends Visit {
  readonly parents: Visit["parents"][number][];
}

/** The walk through one environment. */
interface Pass {
  readonly environment: Environment;
  readonly optional: ReadonlySet<string> | undefined;
  /** The files that have been rendered, under the names that they were asked for by. */
  readonly rendered: Map<string, MergeStep>;
}

export interface FailedRead {
  readonly error: Diagnostic;
  readonly path: readonly Key[];
  readonly file: string;
}

/** How a file was reached. */
interface Inclusion {
  readonly via: Name;
  readonly from: OpenVisit;
  /** Every file that inherits them gets this same map, since Salt shows each what the earlier ones changed in place. */
  readonly defaults: Map<Key, Value>;
  readonly depth: number;
  readonly nesting?: readonly string[];
}

export class PillarWalk implements Hierarchy {
  readonly id: string;
  readonly node: OpenVisit;
  readonly visits: Visit[] = [];
  readonly classes: string[] = [];
  readonly gaps: Diagnostic[] = [];
  readonly mayQuery = false;
  readonly mayExport = false;
  complete = true;
  mayReadMore = false;
  /** Whether a file's data holds a PGP message that its renderers have not opened. */
  holdsCiphertext = false;
  /** Every top and SLS file, each time that it was rendered. */
  readonly rendered: RenderedFile<unknown>[] = [];
  /** The errors of the renders that a missing key of `pillar` stopped. They wait for the merge, which may explain them. */
  readonly failedReads: FailedRead[] = [];
  /** One for each file that the top gives the minion, in merge order. */
  readonly steps: MergeStep[] = [];
  readonly top: Top;
  readonly topFiles: string[] = [];
  readonly matched: TopEntry[] = [];
  /** The files that are broken or only partly known, and so may name more than was seen. */
  readonly doubtful: string[] = [];
  private readonly visited = new Map<string, OpenVisit>();
  private readonly namedBy = new Map<Name, Set<string>>();

  constructor(
    readonly minion: Minion,
    private readonly findings: Findings,
  ) {
    this.id = minion.id;
    const tops = minion.environments.withTops.flatMap((environment) => this.readTops(environment));
    this.top = minion.shared.topMerger.merge(tops);
    this.node = this.newVisit(this.topFiles[0] ?? minion.shared.settings.topFile, undefined, undefined);
  }

  /** Follows the targets that match. */
  followTop(): void {
    const { environmentOrder } = this.minion.shared.settings;
    // Every target is judged before any file is rendered, since a template can change the grains.
    const matching = new Map(this.targetsInUse().map(([name, entries]) => [name, this.matching(entries)]));
    for (const name of new Set([...environmentOrder, ...matching.keys()])) {
      this.followEnvironment(name, matching.get(name) ?? []);
    }
    this.visits.push(this.node);
  }

  /** Follows these names, and no target. */
  followNames(names: readonly string[]): void {
    const { byName, main } = this.minion.environments;
    for (const written of names) {
      const [name = "", environment = main] = written.split(":").reverse();
      const pass = {
        environment: byName.get(environment) ?? (byName.get(main) as Environment),
        optional: undefined,
        rendered: new Map(),
      };
      this.followName({ written: name, positions: () => [] }, this.node, pass, true);
    }
    this.visits.push(this.node);
  }

  /** The targets of each environment that the minion's pillarenv leaves in. */
  targetsInUse(): (readonly [string, readonly TopEntry[]])[] {
    return [...this.top.entries].filter(([name]) => isInUse(this.minion.environments, name));
  }

  private readTops(environment: Environment): TopFile[] {
    const tops: TopFile[] = [];
    const read = (source: FoundSls["source"]): TopFile => {
      const rendered = this.minion.renderTop(source, environment);
      this.topFiles.push(source.file);
      this.takeDiagnostics(rendered, undefined);
      tops.push(rendered.content);
      return rendered.content;
    };
    this.guarded(undefined, () => {
      const source = environment.read(this.minion.shared.settings.topFile);
      const done = new Set<string>();
      for (const name of source === undefined ? [] : read(source).includes) {
        if (done.has(name.written)) continue;
        done.add(name.written);
        const found = environment.find(name.written);
        // Salt only logs these two.
        if (found === undefined) this.report(slsNotFound(name.written, name, environment, "warning"), undefined);
        for (const nested of found === undefined ? [] : read(found.source).includes) {
          const message = "Salt follows only the includes of top.sls itself, so this one is ignored";
          this.report(diagnostic("warning", "ignored-entry", message, nested.positions()), undefined);
        }
      }
    });
    return tops;
  }

  private matching(entries: readonly TopEntry[]): TopEntry[] {
    const { minion } = this;
    return minion.shared.targets.candidates(entries, minion).filter((entry) => {
      const { outcome, diagnostic: problem } = minion.shared.targets.judge(entry, minion);
      if (outcome === "unknown") this.mayReadMore = true;
      if (problem !== undefined && outcome === "unknown") this.leaveGap(problem, this.node.file);
      else if (problem !== undefined) this.report(problem, undefined);
      if (outcome === "matches") this.matched.push(entry);
      return outcome === "matches";
    });
  }

  private followEnvironment(name: string, entries: readonly TopEntry[]): void {
    const { environments } = this.minion;
    const environment = environments.byName.get(name);
    const pass = environment && { environment, optional: this.top.optional.get(name), rendered: new Map() };
    const followed = new Set<string>();
    for (const entry of entries) {
      if (pass === undefined) {
        if (entry.names.length > 0) this.report(environmentNotFound(entry.environment, environments), undefined);
        continue;
      }
      const target = this.newVisit(this.node.file, this.node, entry.target);
      for (const via of entry.names) {
        this.followName(via, target, pass, !followed.has(via.written));
        followed.add(via.written);
      }
      this.visits.push(target);
    }
  }

  /** A name that an earlier target has given is not merged again, though reports list each place that gives it. */
  private followName(via: Name, from: OpenVisit, pass: Pass, isNew: boolean): void {
    this.guarded(from, () => {
      const matches = pass.environment.matching(via.written);
      for (const name of matches.length > 0 ? matches : [via.written]) {
        const found = this.find(name, via, from, pass);
        if (found === undefined || !isNew) continue;
        this.steps.push(this.render(name, found, { via, from, defaults: new Map(), depth: 0 }, pass));
      }
    });
  }

  /** Also notes, for reports, that `from` names the file. */
  private find(name: string, via: Name, from: OpenVisit, { environment, optional }: Pass): FoundSls | undefined {
    const found = environment.find(name);
    if (found === undefined && optional?.has(name)) return undefined;
    const className = qualifiedName(this.minion.environments, environment.name, found?.name ?? name);
    const named = this.namedBy.get(via) ?? new Set<string>();
    if (!named.has(className)) from.parents.push({ className, via });
    this.namedBy.set(via, named.add(className));
    if (found !== undefined) return found;
    // Salt passes over a missing file in an environment with no folders.
    const severity = environment.folders.length > 0 ? "error" : "warning";
    this.report(slsNotFound(name, via, environment, severity), from);
    return undefined;
  }

  private render(
    sls: string,
    found: FoundSls,
    { via, from, defaults, depth, nesting = [] }: Inclusion,
    pass: Pass,
  ): MergeStep {
    if (depth > LIMITS.nesting) {
      throw fault("limit-exceeded", `includes go more than ${LIMITS.nesting} deep`, via.positions());
    }
    const { environment } = pass;
    const className = qualifiedName(this.minion.environments, environment.name, found.name);
    const known = this.visited.get(className);
    const file = this.minion.renderSls(found.source, environment, sls, defaults);
    for (const [name, value] of file.changes.variables ?? []) if (defaults.has(name)) defaults.set(name, value);
    const visit = known ?? {
      ...this.newVisit(file.file, from, via),
      className,
      pillars: file.data,
      nesting,
      rendering: file.rendering,
    };
    this.visited.set(className, visit);
    this.takeDiagnostics(file, visit);
    this.holdsCiphertext ||= file.content.holdsCiphertext;
    const includes: IncludedStep[] = [];
    const step = { file, includes };
    pass.rendered.set(sls, step);
    let inherited = defaults;
    for (const { name, options } of file.content.includes) {
      if (options !== undefined) inherited = new Map(options.defaults);
      for (const included of includedNames(name.written, sls, found, environment)) {
        const target = this.find(included, name, visit, pass);
        if (target === undefined) continue;
        const earlier = pass.rendered.get(included);
        const inclusion = {
          via: name,
          from: visit,
          defaults: inherited,
          depth: depth + 1,
          nesting: [...nesting, ...(options?.key ?? [])],
        };
        includes.push({
          step: earlier ?? this.render(included, target, inclusion, pass),
          isRepeat: earlier !== undefined,
          options,
        });
      }
    }
    if (known === undefined) {
      this.visits.push(visit);
      this.classes.push(className);
    }
    return step;
  }

  private newVisit(file: string, includedBy: Visit | undefined, via: Name | undefined): OpenVisit {
    return {
      file,
      className: undefined,
      pillars: undefined,
      exports: undefined,
      rendering: undefined,
      includedBy,
      via,
      parents: [],
    };
  }

  private takeDiagnostics(rendered: RenderedFile<unknown>, visit: Visit | undefined): void {
    const { file, diagnostics, unanswered, failedRead } = rendered;
    const chained = (problem: Diagnostic): Diagnostic => ({ ...problem, chain: visit ? chainTo(visit) : [] });
    this.rendered.push(rendered);
    for (const problem of diagnostics) {
      if (failedRead === undefined || visit === undefined) this.report(problem, visit);
      else this.failedReads.push({ error: chained(problem), path: failedRead.path, file });
    }
    if (diagnostics.some(isError)) {
      this.doubtful.push(file);
      this.complete = false;
    }
    for (const gap of unanswered) this.leaveGap(chained(gap), file);
    // Anything unknown in a top or in an `include` could name a file, and an unknown line could be an `include`.
    const naming = visit === undefined ? rendered.data : (rendered.data.get("include") ?? null);
    this.mayReadMore ||= rendered.mayReadMore || rendered.hasUnknownLines || !isReadable(naming);
  }

  private leaveGap(gap: Diagnostic, file: string): void {
    this.gaps.push(gap);
    this.doubtful.push(file);
    this.complete = false;
  }

  private report(problem: Diagnostic, visit: Visit | undefined): void {
    if (isError(problem)) this.complete = false;
    this.findings.add(problem, visit === undefined ? [] : chainTo(visit));
  }

  private guarded(visit: Visit | undefined, work: () => void): void {
    try {
      work();
    } catch (error) {
      for (const problem of diagnosticsOf(error)) this.report(problem, visit);
    }
  }
}
