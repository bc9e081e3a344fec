import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { type PlainObject, toPlain } from "../../base/values/plain.js";
import type { ResolvedNode } from "../../workspace/node.js";
import { DATA_FORMATS, type DataFormat, formatData } from "../../yaml/format.js";

/** A resolved node. All of it is the caller's to change. */
export interface NodeResult {
  name: string;
  environment: string;
  classes: string[];
  states: string[];
  pillars: PlainObject;
  warnings: Diagnostic[];
  /** Exactly what `pillarclass resolve` prints, whatever has been changed here since. */
  format(format?: DataFormat): string;
}

export function nodeResult(node: ResolvedNode, warnings: readonly Diagnostic[]): NodeResult {
  const result: NodeResult = {
    name: node.name,
    environment: node.environment,
    classes: [...node.classes],
    states: [...node.states],
    pillars: toPlain(node.pillars) as PlainObject,
    warnings: warnings.map((warning) => structuredClone(warning)),
    format(format: DataFormat = "yaml"): string {
      if (!DATA_FORMATS.includes(format)) throw new TypeError(`format must be ${DATA_FORMATS.join(" or ")}`);
      return formatData(node.extPillar(), format);
    },
  };
  // Hidden, so that a result can be compared, cloned and serialised as data.
  return Object.defineProperty(result, "format", { enumerable: false });
}
