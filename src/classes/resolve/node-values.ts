import { type Diagnostic, diagnostic, isError, type Position } from "../../base/diagnostics/diagnostic.js";
import { Findings } from "../../base/diagnostics/findings.js";
import { measured, type Stage } from "../../base/diagnostics/profile.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { opacityOf, type SecretKeys } from "../../base/values/opacity.js";
import { segmentKey, splitPath } from "../../base/values/path.js";
import { Opaque, type Value } from "../../base/values/value.js";
import type { Exported } from "../../model/exports.js";
import type { NodeContext, Trace } from "../../model/resolution.js";
import type { Settings } from "../../model/settings.js";
import { positionOf } from "../../yaml/places.js";
import { type Document, secretKeysOf, type UnresolvedName } from "../document/document.js";
import { entriesOf, type Query, type Unresolved, type UnresolvedMap } from "../document/unresolved.js";
import { FAILED } from "../expand/evaluation.js";
import { type ExpandContext, Expander } from "../expand/expander.js";
import { locate, Missing } from "../expand/locate.js";
import { Origins } from "../expand/origins.js";
import { type Asker, answerQuery, contributionsTo, type QueryRules, queryInExport } from "../expand/queries.js";
import { mapsAmong, type SharedMerges } from "../expand/shared-merges.js";
import { UNKNOWN } from "../expand/text.js";
import { Tracer } from "../expand/trace.js";
import { Merger } from "../merge/merger.js";
import { expandName } from "../walk/class-name.js";
import type { ClassHierarchy } from "../walk/hierarchy.js";
import { keyFaults } from "./key-references.js";

/** What a node's values are made from. */
export interface WalkedNode {
  readonly hierarchy: ClassHierarchy;
  /** The name that sets its environment, if one does. */
  readonly environment: UnresolvedName | undefined;
  readonly merges: SharedMerges;
  readonly queries: QueryRules;
  readonly settings: Settings;
  readonly context: NodeContext;
  /** Adds a finding, with the chain of classes that leads to it. */
  report(finding: Diagnostic, findings: Findings): void;
  noteGap(gap: Diagnostic): void;
}

/** The merges of one node's files, and the expanders over them: for its result, its exports and its explanation. */
export class NodeValues {
  readonly documents: readonly Document[];
  readonly secretKeys: SecretKeys;
  private readonly roots: { pillars?: Unresolved; exports?: Unresolved } = {};
  private observed: Origins | undefined;
  private tracer: Tracer | undefined;
  private environment: Exported | undefined;

  constructor(private readonly node: WalkedNode) {
    this.documents = node.hierarchy.visits.map(({ document }) => document);
    this.secretKeys = secretKeysOf(this.documents);
  }

  merged(section: "pillars" | "exports"): Unresolved {
    const { merger } = this.node.merges.stores;
    const root = this.roots[section] ?? this.timed("merging", () => merger.mergeSection(this.maps(section), section));
    this.roots[section] = root;
    return root;
  }

  expander(findings: Findings, changes?: Partial<ExpandContext>, root: Unresolved = this.merged("pillars")): Expander {
    const { merges, hierarchy, context } = this.node;
    const report = (finding: Diagnostic): void => this.node.report(finding, findings);
    const isWanted = findings.wants("unresolved-reference", "warning");
    // What a broken or partly known file would have set is missing through no fault of the reference.
    const ifIncomplete = context.mode.forReport ? "unknown" : "silent";
    return new Expander(root, {
      merger: merges.stores.merger,
      unsealer: merges.unsealer,
      hostPillar: merges.hostPillar,
      whenMissing: hierarchy.complete ? (isWanted ? "reported" : "silent") : ifIncomplete,
      report,
      answer: (query, expand) => this.timed("queries", () => this.answer(query, expand, report)),
      ...changes,
    });
  }

  /** Keys that were built from secrets are hidden only now, since they had to merge as themselves. */
  forReader<T extends Value>(value: T): T {
    return this.node.context.mode.forReport ? (this.secretKeys.hideInValue(value) as T) : value;
  }

  /** The same merge of the same documents, keeping where each value came from. It costs nothing until asked for. */
  origins(): Origins {
    if (this.observed === undefined) {
      const merger = new Merger(this.node.merges.rules, { observed: true });
      const root = merger.mergeSection(this.maps("pillars"));
      this.observed = new Origins(this.expander(this.scratchFindings(), { merger }, root));
    }
    return this.observed;
  }

  trace(segments: readonly string[]): Trace {
    const { merges, context } = this.node;
    const origins = this.origins();
    this.tracer ??= new Tracer(origins, {
      asWritten: merges.asWritten([], "trace"),
      secretKeys: context.mode.forReport ? this.secretKeys : secretKeysOf([]),
      contributions: (query) => {
        const asker = this.asker((value) => origins.expander.expand(value), noReport);
        return contributionsTo(query, asker, context.peers());
      },
    });
    return this.tracer.trace(segments);
  }

  /** The environment that decides which queries see the node. It cannot wait for a query, which would need it. */
  queryEnvironment(): Exported {
    this.environment ??= this.expandEnvironment();
    return this.environment;
  }

  exportAt(path: string): Exported {
    const environment = this.queryEnvironment();
    if (typeof environment.value !== "string") return environment;
    const segments = splitPath(path);
    let near: string | undefined;
    const exported = this.withoutQueries((expander) => {
      for (const { exportFaults = [] } of this.documents) for (const fault of exportFaults) expander.report(fault);
      const target = locate(this.merged("exports"), segments, expander);
      if (target instanceof Missing) {
        near = target.nearPath();
        return this.node.hierarchy.complete ? undefined : UNKNOWN;
      }
      const value = expander.expand(target);
      if (this.node.queries.refusesSlips)
        for (const fault of keyFaults(this.documents, value, expander)) expander.report(fault);
      return this.forReader(value);
    });
    if (exported.value === undefined) return near === undefined ? exported : { ...exported, near };
    const gaps = opacityOf(exported.value) === "unknown" ? this.node.hierarchy.gaps : [];
    return { ...exported, gaps, position: exportingLine(this.maps("exports"), segments) };
  }

  private expandEnvironment(): Exported {
    const { environment: name, settings, hierarchy } = this.node;
    if (name === undefined) return { value: settings.defaultEnvironment, errors: [] };
    if (typeof name.value === "string") return { value: name.value, errors: [] };
    const expanded = this.withoutQueries((expander) =>
      expandName(name, "the environment", expander, (finding) => expander.report(finding)),
    );
    if (!(expanded.value instanceof Opaque)) return expanded;
    const gaps = expanded.value.reason === "encrypted" ? [encryptedName("the environment", name)] : hierarchy.gaps;
    return { value: UNKNOWN, errors: [], gaps };
  }

  /** Works one value out for another node. What is found on the way goes with it, and is not this node's. */
  private withoutQueries(work: (expander: Expander) => Value | undefined): Exported {
    const findings = this.scratchFindings();
    const answer = (query: Query): Value => {
      this.node.report(queryInExport(query), findings);
      return FAILED;
    };
    let value: Value | undefined;
    try {
      value = work(this.expander(findings, { answer }));
    } catch (error) {
      for (const finding of diagnosticsOf(error)) this.node.report(finding, findings);
    }
    const errors = findings.all();
    return value === undefined || findings.failed ? { errors: errors.filter(isError) } : { value, errors };
  }

  private answer(query: Query, expand: Asker["expand"], report: Asker["report"]): Value {
    const { value, errors, gaps = [] } = this.queryEnvironment();
    if (typeof value === "string" || query.question.allEnvironments) {
      return answerQuery(query, this.asker(expand, report), this.node.context.peers());
    }
    for (const finding of errors) report(finding);
    for (const gap of gaps) this.node.noteGap(gap);
    return value ?? FAILED;
  }

  private asker(expand: Asker["expand"], report: Asker["report"]): Asker {
    const { queries, noteGap } = this.node;
    return { environment: String(this.queryEnvironment().value), rules: queries, expand, report, noteGap };
  }

  private maps(section: "pillars" | "exports"): UnresolvedMap[] {
    return mapsAmong(this.documents.map((document) => document[section]));
  }

  private scratchFindings(): Findings {
    return new Findings(this.node.settings);
  }

  private timed<T>(stage: Stage, work: () => T): T {
    return measured(this.node.context.mode.profile, stage, undefined, work);
  }
}

function noReport(): void {}

export function encryptedName(what: string, name: UnresolvedName): Diagnostic {
  return diagnostic("error", "decrypt", `${what} is encrypted, and there is no key`, name.positions());
}

/** The last line that writes the path, or as much of it as any file writes out. */
function exportingLine(sections: readonly UnresolvedMap[], segments: readonly string[]): Position | undefined {
  let best: { depth: number; holder: UnresolvedMap; segment: string } | undefined;
  for (const section of sections) {
    let holder: UnresolvedMap | undefined = section;
    for (const [depth, segment] of segments.entries()) {
      const value: Unresolved | undefined = holder?.get(segmentKey(holder, segment));
      if (holder === undefined || value === undefined) break;
      if (depth >= (best?.depth ?? 0)) best = { depth, holder, segment };
      holder = entriesOf(value);
    }
  }
  return best && positionOf(best.holder, segmentKey(best.holder, best.segment));
}
