import { type Diagnostic, diagnostic, isError, type Position } from "../diagnostics/diagnostic.js";
import { Findings } from "../diagnostics/findings.js";
import { measured, type Stage } from "../diagnostics/profile.js";
import { startOf } from "../diagnostics/source.js";
import { diagnosticsOf } from "../diagnostics/tree-error.js";
import type { Unresolved, UnresolvedMap } from "../document/unresolved.js";
import { FAILED } from "../expand/evaluation.js";
import { Expander } from "../expand/expander.js";
import { locate, Missing } from "../expand/locate.js";
import { Origins } from "../expand/origins.js";
import { type Exported, type QueryRules, queryInExport } from "../expand/queries.js";
import { mapsAmong } from "../expand/shared-merges.js";
import { Tracer } from "../expand/trace.js";
import { expandName } from "../hierarchy/class-name.js";
import { ClassWalk, type StartingPoint, type WalkTools } from "../hierarchy/class-walk.js";
import { chainTo, type Hierarchy, type Visit } from "../hierarchy/hierarchy.js";
import type { Mention, NodeContent, NodeContext, Resolution, Trace } from "../hierarchy/resolution.js";
import type { Settings } from "../hierarchy/settings.js";
import { Merger } from "../merge/merger.js";
import { splitPath } from "../values/path.js";
import type { ValueMap } from "../values/value.js";
import { mergeNotes } from "./merge-notes.js";
import type { Schemas } from "./schemas.js";
import { joinStates, stateMentions } from "./states.js";

export interface ResolutionRules {
  /** `last`: any class may set the environment. `node`: only the node's own file counts. */
  readonly environmentFrom: "last" | "node";
  readonly queries: QueryRules;
  /** Whether a reference that the tree cannot satisfy is looked up in the host's pillar. */
  readonly useHostPillar: boolean;
}

/** One node of a tree of classes: walk, merge, expand, and check the schemas. */
export class ClassResolution implements Resolution {
  readonly hierarchy: Hierarchy | undefined;
  mentions: readonly Mention[] = [];
  private readonly findings: Findings;
  private readonly roots = new Map<string, Unresolved>();
  private observed: Origins | undefined;

  constructor(
    private readonly tools: WalkTools & { readonly schemas: Schemas },
    private readonly rules: ResolutionRules,
    private readonly settings: Settings,
    private readonly start: StartingPoint,
    private readonly context: NodeContext,
  ) {
    this.findings = context.findings;
    const walk = (): Hierarchy => new ClassWalk(tools, start, context).walk();
    this.hierarchy = this.guarded(this.findings, () => this.timed("finding files", walk));
  }

  get diagnostics(): Diagnostic[] {
    return this.findings.all();
  }

  get environmentSetters(): Visit[] {
    const { hierarchy } = this;
    if (hierarchy === undefined) return [];
    const candidates = this.rules.environmentFrom === "node" ? [hierarchy.node] : hierarchy.visits;
    return candidates.filter(({ document }) => document.environment !== undefined);
  }

  finish(): NodeContent | undefined {
    const { hierarchy } = this;
    return hierarchy && this.guarded(this.findings, () => this.timed("expanding", () => this.expandAll(hierarchy)));
  }

  trace(segments: readonly string[]): Trace {
    const tracer = new Tracer(this.origins(), this.tools.merges.preview([]));
    tracer.tracePath(segments);
    return tracer;
  }

  exportAt(path: string): Exported {
    const { merger } = this.tools.merges;
    const findings = new Findings(this.settings);
    const value = this.guarded(findings, () => {
      const expander = this.expanderFor(merger, findings, false);
      const found = locate(this.merged("exports", merger), splitPath(path), expander);
      return found instanceof Missing ? undefined : expander.expand(found);
    });
    return value === undefined || findings.failed ? { errors: findings.all().filter(isError) } : { value, errors: [] };
  }

  /** The same merge of the same documents, keeping where each value came from. It costs nothing until asked for. */
  private origins(): Origins {
    const { rules } = this.tools.merges;
    this.observed ??= new Origins(this.expanderFor(new Merger(rules, true), new Findings(this.settings)));
    return this.observed;
  }

  private expandAll(hierarchy: Hierarchy): NodeContent | undefined {
    const { merger } = this.tools.merges;
    const report = (found: Diagnostic): void => this.report(found, this.findings);
    const expander = this.expanderFor(merger, this.findings);
    const pillars = expander.withinLimits(expander.expand(expander.root) as ValueMap);
    if (hierarchy.visits.some(({ document }) => document.exports !== undefined)) {
      expander.expand(this.merged("exports", merger));
    }
    this.mentions = stateMentions(hierarchy, expander, report);
    const named = this.environmentSetters.at(-1)?.document.environment;
    const environment =
      (named && expandName(named, "the environment", expander, report)) ?? this.settings.defaultEnvironment;
    this.checkChosenNames(hierarchy, expander);
    // A value that failed would break a schema too, and that is no fault of its own.
    if (!this.findings.failed) this.checkSchemas(hierarchy, pillars);
    for (const note of mergeNotes(expander.outcomes(), this.findings)) report(note);
    if (this.findings.failed) return undefined;
    return { environment: String(environment), classes: hierarchy.classes, states: joinStates(this.mentions), pillars };
  }

  private checkChosenNames({ chosen }: Hierarchy, expander: Expander): void {
    for (const { name, text, visit } of chosen) {
      const finalText = expandName(name, "a class", expander, () => {});
      if (typeof finalText !== "string" || finalText === text) continue;
      const message = `the final pillars give another name for the class ${name.written}`;
      const help = `"${text}" was included, but they now say "${finalText}"; set the value in an earlier class`;
      this.findings.add(diagnostic("warning", "class-name-changed", message, name.positions(), help), chainTo(visit));
    }
  }

  private checkSchemas({ visits, complete }: Hierarchy, pillars: ValueMap): void {
    const positionsAt = (path: readonly string[]): Position[] => this.origins().positionsAt(path);
    for (const { schema, file } of visits.map(({ document }) => document)) {
      if (schema === undefined) continue;
      const check = (): Diagnostic[] => this.tools.schemas.violations(schema, { pillars, complete, positionsAt });
      for (const found of measured(this.context.mode.profile, "schemas", file, check))
        this.report(found, this.findings);
    }
  }

  private merged(section: "pillars" | "exports", merger: Merger): Unresolved {
    const key = `${section} ${merger.observed}`;
    const layers = (): UnresolvedMap[] =>
      mapsAmong(this.hierarchy?.visits.map(({ document }) => document[section]) ?? []);
    const root = this.roots.get(key) ?? this.timed("merging", () => merger.mergeRoots(layers()));
    this.roots.set(key, root);
    return root;
  }

  private expanderFor(merger: Merger, findings: Findings, answersQueries: boolean = true): Expander {
    const report = (found: Diagnostic): void => this.report(found, findings);
    return new Expander(this.merged("pillars", merger), {
      merger,
      shared: this.tools.merges.shared,
      report,
      answer: (query, expand) => {
        if (!answersQueries) {
          report(queryInExport(query));
          return FAILED;
        }
        const asker = {
          environment: this.queryEnvironment() ?? this.settings.defaultEnvironment,
          rules: this.rules.queries,
        };
        return this.timed("queries", () => this.context.inventory().answer(query, asker, expand, report));
      },
    });
  }

  /** As written, since expanding it could need the very query that asks. */
  queryEnvironment(): string | undefined {
    if (this.hierarchy?.node.document.diagnostics.some(isError)) return undefined;
    return this.environmentSetters.at(-1)?.document.environment?.written ?? this.settings.defaultEnvironment;
  }

  private report(found: Diagnostic, findings: Findings): void {
    const { hierarchy } = this;
    const { own } = this.start;
    // What a broken file would have set is missing through no fault of the reference.
    if (found.code === "unresolved-reference" && hierarchy?.complete === false) return;
    const positions = found.positions.length === 0 && "path" in own ? [startOf(own.path)] : found.positions;
    const visit = hierarchy?.visits.find(({ document }) => document.file === positions[0]?.file) ?? hierarchy?.node;
    findings.add({ ...found, positions }, visit === undefined ? [] : chainTo(visit));
  }

  private timed<T>(stage: Stage, work: () => T): T {
    return measured(this.context.mode.profile, stage, undefined, work);
  }

  private guarded<T>(findings: Findings, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      for (const found of diagnosticsOf(error)) this.report(found, findings);
      return undefined;
    }
  }
}
