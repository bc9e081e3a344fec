import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { TreeError } from "../../diagnostics/tree-error.js";
import type { NodeInputs, Request } from "../../engine/engine.js";
import { SharedMerges } from "../../expand/shared-merges.js";
import { canonicalName } from "../../hierarchy/class-index.js";
import { splitPath, valueAt } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { selectKey } from "../select.js";
import type { ExplanationOf, Reason } from "./explanation.js";
import { classReasons, environmentReason, stateReasons } from "./reasons.js";
import { Tracer } from "./trace.js";

export interface Explained {
  readonly explanation: ExplanationOf<Value>;
  readonly warnings: readonly Diagnostic[];
}

/**
 * Where a node's values came from. `key` is a path, or the name of a class or a state, or `classes`, `states` or
 * `environment`; whatever it matches is explained. Throws a `TreeError`.
 */
export function explain(request: Request, id: string, key: string | undefined, inputs: NodeInputs): Explained {
  const { node, resolution, diagnostics } = request.attempt(id, inputs);
  const hierarchy = resolution?.hierarchy;
  if (node === undefined || resolution === undefined || hierarchy === undefined) throw new TreeError(diagnostics);
  const { settings } = request;
  const result = node.extPillar();
  const segments = key === undefined ? [] : splitPath(key);
  const value = valueAt(result, segments);

  const observed = resolution.origins();
  const tracer = new Tracer(observed, new SharedMerges(settings).preview([]));
  const steps = observed.along(segments);
  if (key === undefined) {
    for (const [name, layers] of observed.childrenOf(observed.expander.root)) tracer.traceAll([name], layers);
  } else if (steps.length === segments.length) {
    const paths = steps.map((_, index) => steps.slice(0, index + 1).map((step) => step.key));
    for (const [index, { layers }] of [...steps.entries()].reverse()) {
      if (index === steps.length - 1) tracer.traceAll(paths[index] ?? [], layers);
      else tracer.traceOne(paths[index] ?? [], layers);
    }
  }

  const inMetadata = key === undefined || segments[0] === settings.dialect.metadataKey;
  const section = inMetadata ? segments[1] : key;
  const entry = inMetadata && segments.length > 2 ? value : undefined;
  const wants = (sectionName: string, name: string, given: string | undefined = key): boolean =>
    section === undefined || section === sectionName ? entry === undefined || entry === name : name === given;
  const reasons: Reason[] = [
    ...stateReasons(node, resolution.mentions, (name) => wants(settings.dialect.sections.states, name)),
    ...classReasons(hierarchy, (name) => wants("classes", name, canonicalName(key ?? ""))),
    ...(section === undefined || section === "environment" ? [environmentReason(node, hierarchy, settings)] : []),
  ];

  const nothingFound = tracer.origins.length === 0 && (reasons.length === 0 || inMetadata);
  if (key !== undefined && nothingFound) selectKey(result, key, id);
  const { origins, dropped } = tracer;
  return {
    explanation: { node: id, key: key ?? null, value: value ?? null, origins, dropped, reasons },
    warnings: node.warnings,
  };
}
