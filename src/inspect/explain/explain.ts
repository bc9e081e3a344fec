import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { TreeError } from "../../diagnostics/tree-error.js";
import type { Request } from "../../engine/request.js";
import type { ExplanationOf, Reason } from "../../expand/explanation.js";
import { canonicalName } from "../../hierarchy/class-index.js";
import type { NodeInputs } from "../../hierarchy/resolution.js";
import { splitPath, valueAt } from "../../values/path.js";
import type { Value } from "../../values/value.js";
import { selectKey } from "../select.js";
import { classReasons, environmentReason, stateReasons } from "./reasons.js";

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

  const { origins, dropped } = resolution.trace(segments);

  const inMetadata = key === undefined || segments[0] === settings.metadata?.key;
  const section = inMetadata ? segments[1] : key;
  const entry = inMetadata && segments.length > 2 ? value : undefined;
  const wants = (sectionName: string, name: string, given: string | undefined = key): boolean =>
    section === undefined || section === sectionName ? entry === undefined || entry === name : name === given;
  const reasons: Reason[] = [
    ...stateReasons(node, resolution.mentions, (name) => wants(settings.metadata?.statesKey ?? "states", name)),
    ...classReasons(hierarchy, (name) => wants("classes", name, canonicalName(key ?? ""))),
    ...(section === undefined || section === "environment"
      ? [environmentReason(node, resolution.environmentSetters)]
      : []),
  ];

  const nothingFound = origins.length === 0 && (reasons.length === 0 || inMetadata);
  if (key !== undefined && nothingFound) selectKey(result, key, id);
  return {
    explanation: { node: id, key: key ?? null, value: value ?? null, origins, dropped, reasons },
    warnings: node.warnings,
  };
}
