import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { measured } from "../base/diagnostics/profile.js";
import { startOf } from "../base/diagnostics/source.js";
import { diagnosticsOf, fault } from "../base/diagnostics/tree-error.js";
import { equal } from "../base/values/equality.js";
import { LIMITS } from "../base/values/limits.js";
import { pythonStr } from "../base/values/python.js";
import { sizeOf } from "../base/values/size.js";
import { isList, type ValueMap } from "../base/values/value.js";
import type { NodeContent, NodeContext, Resolution, Trace } from "../model/resolution.js";
import { History, type ListReplacement, positionOfWrite } from "./history.js";
import { SaltMerger } from "./merge.js";
import { mergeSteps } from "./steps.js";
import { traceOf } from "./trace.js";
import type { Walk } from "./walk.js";

function listReplaced({ earlier, later }: ListReplacement): Diagnostic[] {
  if ((isList(earlier.value) && earlier.value.length === 0) || equal(earlier.value, later.value)) return [];
  const [lost, kept] = [positionOfWrite(earlier), positionOfWrite(later)];
  if (lost === undefined || kept === undefined || lost.file === kept.file) return [];
  const message = `the list "${pythonStr(later.key)}" replaces one that another file set`;
  const help = "Salt joins lists only under pillar_merge_lists; a dictionary's keys always merge";
  return [diagnostic("note", "list-replaced", message, [kept, { ...lost, label: "this is lost" }], help)];
}

function checkSize(pillar: ValueMap): void {
  const { values, bytes, depth } = sizeOf(pillar);
  if (values > LIMITS.resultValues || bytes > LIMITS.resultBytes)
    throw fault("limit-exceeded", "the pillar is too large", []);
  if (depth > LIMITS.nesting + 1)
    throw fault("limit-exceeded", `the pillar is nested more than ${LIMITS.nesting} deep`, []);
}

/** One minion's pillar. A plain pillar has no states, references or exports, so only the merge is left to do. */
export class PillarResolution implements Resolution {
  readonly mentions: Resolution["mentions"] = [];
  readonly environmentSetters: Resolution["environmentSetters"] = [];

  constructor(
    readonly hierarchy: Walk,
    private readonly context: NodeContext,
  ) {}

  get diagnostics(): Diagnostic[] {
    return this.context.findings.all();
  }

  finish(): NodeContent | undefined {
    const { findings } = this.context;
    const { classes, complete, node, minion } = this.hierarchy;
    const pillars = findings.failed ? undefined : this.merge();
    if (pillars?.size === 0 && complete) findings.add(this.emptyPillar(), [node.file]);
    if (pillars === undefined || findings.failed) return undefined;
    return { environment: minion.environments.main, classes, states: [], pillars };
  }

  trace(segments: readonly string[]): Trace {
    const history = new History();
    return traceOf(this.pillar(history), history, segments);
  }

  private pillar(history: History | undefined): ValueMap {
    const { steps, minion } = this.hierarchy;
    const merged = mergeSteps(steps, minion.shared.settings, history);
    const written = minion.writtenByTemplates();
    if (written.size === 0) return merged;
    return new SaltMerger({ strategy: "overwrite", mergesLists: false }, history).merge(new Map(written), merged);
  }

  private merge(): ValueMap | undefined {
    const { findings, mode } = this.context;
    const { node } = this.hierarchy;
    const history = findings.wants("list-replaced", "note") ? new History() : undefined;
    try {
      const pillar = measured(mode.profile, "merging", undefined, () => this.pillar(history));
      checkSize(pillar);
      for (const note of history?.replacedLists.flatMap(listReplaced) ?? []) findings.add(note, []);
      return pillar;
    } catch (error) {
      for (const found of diagnosticsOf(error)) findings.add({ ...found, positions: [startOf(node.file)] }, []);
      return undefined;
    }
  }

  private emptyPillar(): Diagnostic {
    const { matched, topFiles, node, minion } = this.hierarchy;
    const { pillarenv } = minion.environments;
    const where = pillarenv === undefined ? "" : ` under the pillarenv "${pillarenv}"`;
    const reason =
      topFiles.length === 0
        ? `there is no top.sls${where}`
        : matched.length === 0
          ? `no target${where} matches it`
          : "its SLS files set nothing";
    const help =
      topFiles.length > 0 && matched.length === 0 ? "a target on grains needs --grains or --grains-by-node" : undefined;
    const positions = topFiles.length === 0 ? minion.shared.settings.positionsOf("pillar_roots") : [startOf(node.file)];
    return diagnostic("warning", "empty-pillar", `the minion gets an empty pillar: ${reason}`, positions, help);
  }
}
