import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { measured } from "../base/diagnostics/profile.js";
import { startOf } from "../base/diagnostics/source.js";
import { diagnosticsOf, fault } from "../base/diagnostics/tree-error.js";
import { LIMITS } from "../base/values/limits.js";
import { SecretKeys } from "../base/values/opacity.js";
import { joinPath } from "../base/values/path.js";
import { sizeOf } from "../base/values/size.js";
import { EMPTY_MAP, type ValueMap } from "../base/values/value.js";
import type { NodeContent, NodeContext, Resolution, Trace } from "../model/resolution.js";
import { traceOf, type WatchedMerge } from "../model/tracing.js";
import { caresForCiphertext, holdsCiphertext, settleCiphertext } from "./ciphertext.js";
import { MergeHistory } from "./history.js";
import { SaltMerger } from "./merge.js";
import { mergeSteps } from "./steps.js";
import { type MergedEntry, watchedMerge } from "./trace.js";
import { explainRead, looksForTraps, trapsOf } from "./traps.js";
import type { PillarWalk } from "./walk.js";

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

  /** The keys that templates built from secrets, which only a report hides. */
  private readonly secretKeys: SecretKeys;
  private watched: WatchedMerge<MergedEntry> | undefined;

  constructor(
    readonly hierarchy: PillarWalk,
    private readonly context: NodeContext,
  ) {
    const marked = context.mode.forReport ? hierarchy.rendered : [];
    this.secretKeys = new SecretKeys(marked.flatMap(({ secretKeys }) => secretKeys));
    if (hierarchy.failedReads.length > 0) this.reportFailedReads();
  }

  get diagnostics(): Diagnostic[] {
    return this.context.findings.all();
  }

  finish(): NodeContent | undefined {
    const { findings } = this.context;
    const { classes, complete, node, minion } = this.hierarchy;
    const pillars = findings.failed ? undefined : this.checkedPillar();
    if (pillars?.size === 0 && complete) findings.add(this.emptyPillar(), [node.file]);
    if (pillars === undefined || findings.failed) return undefined;
    return {
      environment: minion.environments.main,
      classes,
      states: [],
      pillars: this.secretKeys.hideInValue(pillars) as ValueMap,
    };
  }

  trace(segments: readonly string[]): Trace {
    const { secretKeys } = this;
    if (this.watched === undefined) {
      const history = new MergeHistory();
      this.watched = watchedMerge(this.decrypted(this.merged(history), history, []), history, secretKeys);
    }
    return traceOf(this.watched, segments, (path) => secretKeys.hideInText(joinPath(path)));
  }

  /** Throws a `TreeError`. */
  private merged(history: MergeHistory | undefined): ValueMap {
    const { steps, minion } = this.hierarchy;
    const merged = mergeSteps(steps, minion.shared.settings, history);
    const written = minion.writtenByTemplates();
    if (written.size === 0) return merged;
    return new SaltMerger({ strategy: "overwrite", mergesLists: false }, history).merge(new Map(written), merged);
  }

  private hasCiphertextToSettle(): boolean {
    const { minion, holdsCiphertext: inFiles } = this.hierarchy;
    if (!caresForCiphertext(minion.shared.settings, this.context.mode)) return false;
    return inFiles || holdsCiphertext(minion.writtenByTemplates());
  }

  private decrypted(pillar: ValueMap, history: MergeHistory, errors: Diagnostic[]): ValueMap {
    const { settings } = this.hierarchy.minion.shared;
    return this.hasCiphertextToSettle()
      ? settleCiphertext(pillar, settings, this.context.mode, history, errors)
      : pillar;
  }

  private checkedPillar(): ValueMap | undefined {
    const { findings, mode } = this.context;
    const wantsLines = looksForTraps(findings) || this.hasCiphertextToSettle();
    const history = wantsLines ? new MergeHistory() : undefined;
    const problems: Diagnostic[] = [];
    let pillar: ValueMap | undefined;
    try {
      const merged = measured(mode.profile, "merging", undefined, () => this.merged(history));
      checkSize(merged);
      pillar = history ? this.decrypted(merged, history, problems) : merged;
      if (history && looksForTraps(findings)) problems.push(...trapsOf(this.hierarchy, merged, history));
    } catch (error) {
      const top = [startOf(this.hierarchy.node.file)];
      for (const each of diagnosticsOf(error))
        problems.push(each.positions.length > 0 ? each : { ...each, positions: top });
    }
    for (const problem of problems) findings.add(this.secretKeys.hideInDiagnostic(problem), []);
    return pillar;
  }

  private reportFailedReads(): void {
    const history = new MergeHistory();
    let pillar = EMPTY_MAP;
    try {
      pillar = this.merged(history);
    } catch (error) {
      // The errors are then reported as they are.
      diagnosticsOf(error);
    }
    for (const failed of this.hierarchy.failedReads)
      this.context.findings.add(explainRead(failed, pillar, history), []);
  }

  private emptyPillar(): Diagnostic {
    const { matched, topFiles, node, minion } = this.hierarchy;
    const { pillarenv } = minion.environments;
    const where = pillarenv === undefined ? "" : ` under the pillarenv "${pillarenv}"`;
    const reason =
      topFiles.length === 0
        ? `there is no ${minion.shared.settings.topFile}${where}`
        : matched.length === 0
          ? `no target${where} matches it`
          : "its SLS files set nothing";
    const help =
      topFiles.length > 0 && matched.length === 0 ? "a target on grains needs --grains or --grains-by-node" : undefined;
    const positions =
      topFiles.length === 0 ? minion.shared.settings.options.positionsOf("pillar_roots") : [startOf(node.file)];
    return diagnostic("warning", "empty-pillar", `the minion gets an empty pillar: ${reason}`, positions, help);
  }
}
