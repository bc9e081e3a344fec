import {
  type Diagnostic,
  diagnostic,
  faultKey,
  isError,
  type Position,
  type Severity,
} from "../../base/diagnostics/diagnostic.js";
import type { Findings } from "../../base/diagnostics/findings.js";
import { measured, type Stage } from "../../base/diagnostics/profile.js";
import { startOf } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { Opaque, type ValueMap } from "../../base/values/value.js";
import type { Exported } from "../../model/exports.js";
import { chainTo } from "../../model/hierarchy.js";
import type { Mention, NodeContent, NodeContext, Resolution, Trace } from "../../model/resolution.js";
import type { Settings } from "../../model/settings.js";
import type { UnresolvedName } from "../document/document.js";
import type { Expander } from "../expand/expander.js";
import type { QueryRules } from "../expand/queries.js";
import { Unsealer } from "../expand/unsealer.js";
import { expandName } from "../walk/class-name.js";
import { ClassWalk, type StartingPoint, type WalkTools } from "../walk/class-walk.js";
import type { ClassHierarchy, ClassVisit } from "../walk/hierarchy.js";
import { forHost } from "./for-host.js";
import { keyFaults } from "./key-references.js";
import { mergeNotes } from "./merge-notes.js";
import { encryptedName, NodeValues } from "./node-values.js";
import type { Schemas } from "./schemas.js";
import { staleReads } from "./stale-reads.js";
import { joinStates, stateMentions } from "./states.js";

export interface ResolutionRules {
  /** `last`: any class may set the environment. `node`: only the node's own file counts. */
  readonly environmentFrom: "last" | "node";
  readonly queries: QueryRules;
  /** Whether a reference that the tree cannot satisfy is looked up in the host's pillar. */
  readonly useHostPillar: boolean;
}

interface EnvironmentSetter {
  readonly name: UnresolvedName;
  readonly visit: ClassVisit;
}

/** A node whose walk has come to its end. */
interface Walked {
  readonly hierarchy: ClassHierarchy;
  readonly values: NodeValues;
}

/** One node of a tree of classes: walk, merge, expand, and check the schemas. */
export class ClassResolution implements Resolution {
  mentions: readonly Mention[] = [];
  private readonly findings: Findings;
  private readonly walked: Walked | undefined;
  /** What a report could not know of the node. The walk finds most of it, and expanding can find more. */
  private readonly gaps: Diagnostic[] = [];

  constructor(
    private readonly tools: WalkTools & { readonly schemas: Schemas },
    private readonly rules: ResolutionRules,
    private readonly settings: Settings,
    private readonly start: StartingPoint,
    private readonly context: NodeContext,
  ) {
    this.findings = context.findings;
    this.walked = this.guarded("finding files", () => this.walk());
  }

  get hierarchy(): ClassHierarchy | undefined {
    return this.walked?.hierarchy;
  }

  get diagnostics(): Diagnostic[] {
    return this.findings.all();
  }

  get environmentSetters(): EnvironmentSetter[] {
    return this.hierarchy === undefined ? [] : this.settersIn(this.hierarchy);
  }

  finish(): NodeContent | undefined {
    const { walked } = this;
    return walked && this.guarded("expanding", () => this.expandAll(walked));
  }

  trace(segments: readonly string[]): Trace {
    return this.walked?.values.trace(segments) ?? { origins: [], dropped: [] };
  }

  exportAt(path: string): Exported {
    return this.walked?.values.exportAt(path) ?? { errors: [] };
  }

  queryEnvironment(): string | undefined {
    if (this.walked === undefined) return undefined;
    const { hierarchy, values } = this.walked;
    const isOwn = this.rules.environmentFrom === "node" || hierarchy.node.document.environment !== undefined;
    const deciding = isOwn ? [hierarchy.node.document] : values.documents;
    if (deciding.some(({ diagnostics }) => diagnostics.some(isError))) return undefined;
    // The class that is missing may be the one that was to set it.
    if (!isOwn && !hierarchy.complete && this.findings.failed && this.environmentSetters.length === 0) return undefined;
    const { value } = values.queryEnvironment();
    return typeof value === "string" ? value : undefined;
  }

  private walk(): Walked {
    const { tools, rules, settings, context } = this;
    const hostPillar = rules.useHostPillar ? context.inputs.pillar : undefined;
    const merges = tools.merges.forNode(new Unsealer(context.mode, "result"), hostPillar);
    const walked = new ClassWalk({ ...tools, merges }, this.start, context).walk();
    for (const gap of walked.gaps) this.noteGap(gap);
    const hierarchy = { ...walked, gaps: this.gaps };
    const values = new NodeValues({
      hierarchy,
      environment: this.settersIn(hierarchy).at(-1)?.name,
      merges,
      queries: rules.queries,
      settings,
      context,
      report: (finding, findings) => this.report(finding, findings),
      noteGap: (gap) => this.noteGap(gap),
    });
    return { hierarchy, values };
  }

  private settersIn({ node, visits }: ClassHierarchy): EnvironmentSetter[] {
    const setters: EnvironmentSetter[] = [];
    for (const visit of this.rules.environmentFrom === "node" ? [node] : visits) {
      const name = visit.document.environment;
      if (name !== undefined) setters.push({ name, visit });
    }
    return setters;
  }

  /** A query may read around a SOPS file that there is no key for. A host gets no node that includes one. */
  private isLockedOut({ visits }: ClassHierarchy): boolean {
    const locked = this.context.mode.forReport ? [] : visits.filter(({ document }) => document.locked !== undefined);
    for (const visit of locked)
      for (const fault of visit.document.locked ?? []) this.findings.add(fault, chainTo(visit));
    return locked.length > 0;
  }

  private expandAll(walked: Walked): NodeContent | undefined {
    const { hierarchy, values } = walked;
    if (this.isLockedOut(hierarchy)) return undefined;
    const expander = values.expander(this.findings);
    expander.expectAll();
    const pillars = expander.withinLimits(expander.expand(expander.root) as ValueMap);
    // Exports that carry their own faults are for a query to judge.
    if (values.documents.some(({ exports, exportFaults }) => exports !== undefined && exportFaults === undefined)) {
      expander.expand(values.merged("exports"));
    }
    this.mentions = stateMentions(hierarchy, (name, visit) => this.expandName(name, "a state", visit, expander));
    const setter = this.environmentSetters.at(-1);
    const environment = setter && this.expandName(setter.name, "the environment", setter.visit, expander);
    this.checkChosenNames(hierarchy, expander);
    // A value that failed would break a schema too, and that is no fault of its own.
    if (!this.findings.failed) this.checkSchemas(walked, pillars);
    for (const note of this.notes(walked, expander, pillars)) this.report(note);
    const result = this.forReader(values, pillars, expander);
    if (this.findings.failed) return undefined;
    return {
      environment: String(environment ?? this.settings.defaultEnvironment),
      classes: hierarchy.classes,
      states: joinStates(this.mentions),
      pillars: result,
    };
  }

  private forReader(values: NodeValues, pillars: ValueMap, expander: Expander): ValueMap {
    const { mode } = this.context;
    if (mode.forReport || !expander.metOpaque) return values.forReader(pillars);
    const positionsAt = (path: readonly string[]): Position[] => values.origins().positionsAt(path);
    return forHost(pillars, mode, positionsAt, (fault) => this.report(fault));
  }

  private expandName(
    name: UnresolvedName,
    what: string,
    visit: ClassVisit,
    expander: Expander,
  ): string | Opaque | undefined {
    const text = expandName(name, what, expander, (finding) => this.report(finding));
    // What made a name unknown is a gap already.
    if (text instanceof Opaque && text.reason === "encrypted") {
      this.noteGap({ ...encryptedName(what, name), chain: chainTo(visit) });
    }
    return text;
  }

  private checkChosenNames({ chosen }: ClassHierarchy, expander: Expander): void {
    for (const { name, text, visit } of chosen) {
      const finalText = expandName(name, "a class", expander, () => {});
      if (typeof finalText !== "string" || finalText === text) continue;
      const message = `the final pillars give another name for the class ${name.written}`;
      const help = `"${text}" was included, but they now say "${finalText}"; set the value in an earlier class`;
      this.findings.add(diagnostic("warning", "class-name-changed", message, name.positions(), help), chainTo(visit));
    }
  }

  private checkSchemas({ hierarchy, values }: Walked, pillars: ValueMap): void {
    const positionsAt = (path: readonly string[]): Position[] => values.origins().positionsAt(path);
    for (const { schema, file } of values.documents) {
      if (schema === undefined) continue;
      const judged = { pillars, complete: hierarchy.complete, positionsAt };
      const check = (): Diagnostic[] => this.tools.schemas.violations(schema, judged);
      for (const finding of measured(this.context.mode.profile, "schemas", file, check)) this.report(finding);
    }
  }

  private notes({ hierarchy, values }: Walked, expander: Expander, pillars: ValueMap): Diagnostic[] {
    const { findings } = this;
    const notes = mergeNotes(expander.outcomes(), findings);
    const severity: Severity = this.rules.queries.refusesSlips ? "warning" : "note";
    if (findings.wants("reference-in-key", severity)) {
      notes.push(...keyFaults(values.documents, pillars, expander).map((fault) => ({ ...fault, severity })));
    }
    // No query may read these yet, so they fail no node.
    for (const { exportFaults = [] } of values.documents) {
      for (const fault of exportFaults) notes.push({ ...fault, severity: "note" });
    }
    if (findings.wants("stale-read", "note") && !findings.failed) {
      notes.push(...staleReads(hierarchy, pillars, (path) => values.origins().positionsAt(path)));
    }
    return notes;
  }

  /** Only a report goes on past what it does not know. */
  private noteGap(gap: Diagnostic): void {
    if (!this.context.mode.forReport) this.findings.add(gap, []);
    else if (!this.gaps.some((known) => faultKey(known) === faultKey(gap))) this.gaps.push(gap);
  }

  private report(finding: Diagnostic, findings: Findings = this.findings): void {
    const { hierarchy } = this;
    const { own } = this.start;
    const positions = finding.positions.length === 0 && "path" in own ? [startOf(own.path)] : finding.positions;
    const visit = hierarchy?.visits.find(({ document }) => document.file === positions[0]?.file) ?? hierarchy?.node;
    const shown = this.walked?.values.secretKeys.hideInDiagnostic(finding) ?? finding;
    findings.add({ ...shown, positions }, visit === undefined ? [] : chainTo(visit));
  }

  private guarded<T>(stage: Stage, work: () => T): T | undefined {
    try {
      return measured(this.context.mode.profile, stage, undefined, work);
    } catch (error) {
      for (const finding of diagnosticsOf(error)) this.report(finding);
      return undefined;
    }
  }
}
