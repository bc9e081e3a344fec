import { type Diagnostic, diagnostic, isError } from "../diagnostics/diagnostic.js";
import { Findings } from "../diagnostics/findings.js";
import { startOf } from "../diagnostics/source.js";
import { diagnosticsOf } from "../diagnostics/tree-error.js";
import type { Unresolved } from "../document/unresolved.js";
import { FAILED } from "../expand/evaluation.js";
import { Expander } from "../expand/expander.js";
import { locate, Missing } from "../expand/locate.js";
import { Origins } from "../expand/origins.js";
import { type Exported, type Inventory, queryInExport } from "../expand/queries.js";
import { mapsAmong, type SharedMerges } from "../expand/shared-merges.js";
import { expandName } from "../hierarchy/class-name.js";
import { ClassWalk } from "../hierarchy/class-order.js";
import { chainTo, type Hierarchy } from "../hierarchy/hierarchy.js";
import type { NodeDefinition } from "../hierarchy/node-definition.js";
import type { Outcome } from "../merge/collapse.js";
import { Merger } from "../merge/merger.js";
import { splitPath } from "../values/path.js";
import type { ValueMap } from "../values/value.js";
import { ResolvedNode } from "./node.js";
import { violations } from "./schemas.js";
import { environmentOf, joinStates, type Mention, stateMentions } from "./states.js";
import type { NodeInputs } from "./template-context.js";
import type { Tree } from "./tree.js";

/** One node on its way from files to a result. Making one walks its classes; `finish` does the rest. */
export class Resolution {
  /** Undefined when the walk passed a limit. */
  readonly hierarchy: Hierarchy | undefined;
  mentions: readonly Mention[] = [];
  private readonly findings: Findings;
  private readonly roots = new Map<string, Unresolved>();
  private expander: Expander | undefined;
  private observed: Origins | undefined;

  constructor(
    private readonly tree: Tree,
    private readonly merges: SharedMerges,
    private readonly subject: NodeDefinition,
    inputs: NodeInputs,
    private readonly inventory: () => Inventory,
  ) {
    this.findings = new Findings(tree.settings);
    this.hierarchy = this.guarded(this.findings, () =>
      new ClassWalk(tree, merges, subject, inputs, this.findings).walk(),
    );
  }

  get diagnostics(): Diagnostic[] {
    return this.findings.all();
  }

  /** Undefined when the node has an error. */
  finish(): ResolvedNode | undefined {
    const { hierarchy } = this;
    return hierarchy && this.guarded(this.findings, () => this.expandAll(hierarchy));
  }

  /** The merges that `finish` made. */
  outcomes(): Iterable<Outcome> {
    return this.expander?.outcomes() ?? [];
  }

  /** The same merge of the same documents, keeping where each value came from. It costs nothing until asked for. */
  origins(): Origins {
    this.observed ??= new Origins(
      this.expanderFor(new Merger(this.tree.settings, true), new Findings(this.tree.settings)),
    );
    return this.observed;
  }

  /** One export, with only what it needs expanded. */
  exportAt(path: string): Exported {
    const findings = new Findings(this.tree.settings);
    const value = this.guarded(findings, () => {
      const expander = this.expanderFor(this.merges.merger, findings, false);
      const found = locate(this.merged("exports", this.merges.merger), splitPath(path), expander);
      return found instanceof Missing ? undefined : expander.expand(found);
    });
    return value === undefined || findings.failed ? { errors: findings.all().filter(isError) } : { value, errors: [] };
  }

  private expandAll(hierarchy: Hierarchy): ResolvedNode | undefined {
    const { settings } = this.tree;
    const { merger } = this.merges;
    const report = (found: Diagnostic): void => this.report(found, this.findings);
    const expander = this.expanderFor(merger, this.findings);
    this.expander = expander;
    const pillars = expander.withinLimits(expander.expand(expander.root) as ValueMap);
    if (settings.dialect.sections.exports !== undefined) expander.expand(this.merged("exports", merger));
    this.mentions = stateMentions(hierarchy, expander, report);
    const environment = environmentOf(hierarchy, settings, expander, report);
    for (const { name, text, visit } of hierarchy.chosen) {
      const finalText = expandName(name, "a class", expander, () => {});
      if (finalText === undefined || finalText === text) continue;
      const message = `the final pillars give another name for the class ${name.written}`;
      const help = `"${text}" was included, but they now say "${finalText}"; set the value in an earlier class`;
      this.findings.add(diagnostic("warning", "class-name-changed", message, name.positions(), help), chainTo(visit));
    }
    // A value that failed would break a schema too, and that is no fault of its own.
    for (const { document } of this.findings.failed ? [] : hierarchy.visits) {
      if (document.schema === undefined) continue;
      for (const found of violations(document.schema, pillars, (path) => this.origins().positionsAt(path)))
        report(found);
    }
    if (this.findings.failed) return undefined;
    const states = joinStates(this.mentions);
    return new ResolvedNode(
      hierarchy.id,
      environment,
      hierarchy.classes,
      states,
      pillars,
      this.diagnostics,
      settings.dialect,
    );
  }

  private merged(section: "pillars" | "exports", merger: Merger): Unresolved {
    const key = `${section} ${merger.observed}`;
    const root =
      this.roots.get(key) ??
      merger.mergeRoots(mapsAmong(this.hierarchy?.visits.map(({ document }) => document[section]) ?? []));
    this.roots.set(key, root);
    return root;
  }

  private expanderFor(merger: Merger, findings: Findings, answersQueries: boolean = true): Expander {
    const report = (found: Diagnostic): void => this.report(found, findings);
    return new Expander(this.merged("pillars", merger), {
      merger,
      shared: this.merges.shared,
      report,
      answer: (query, expand) => {
        const environment = this.hierarchy?.node.document.environment?.written ?? this.tree.settings.defaultEnvironment;
        if (answersQueries) return this.inventory().answer(query, environment, expand, report);
        report(queryInExport(query));
        return FAILED;
      },
    });
  }

  private report(found: Diagnostic, findings: Findings): void {
    // What a broken file would have set is missing through no fault of the reference.
    if (found.code === "unresolved-reference" && this.hierarchy?.complete === false) return;
    const positions =
      found.positions.length > 0 || this.subject.file === undefined ? found.positions : [startOf(this.subject.file)];
    const visit =
      this.hierarchy?.visits.find(({ document }) => document.file === positions[0]?.file) ?? this.hierarchy?.node;
    findings.add({ ...found, positions }, visit === undefined ? [] : chainTo(visit));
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
