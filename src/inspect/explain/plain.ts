import type { Position } from "../../diagnostics/diagnostic.js";
import type { NodeInputs, Snapshot } from "../../resolve/engine.js";
import { type Plain, toPlain } from "../../values/plain.js";
import { isScalar, type Value } from "../../values/value.js";
import { explain } from "./explain.js";
import type { ExplanationOf } from "./explanation.js";

export type Explanation = ExplanationOf<Plain>;

/** An explanation as one value, with its records as maps, so that floats and big integers survive into JSON. */
export function explanationValue(part: ExplanationOf<Value> | Position | Value | object): Value {
  if (isScalar(part) || part instanceof Map) return part as Value;
  if (Array.isArray(part)) return part.map(explanationValue);
  return new Map(Object.entries(part).map(([field, content]) => [field, explanationValue(content)]));
}

export function explainAsPlain(
  snapshot: Snapshot,
  id: string,
  key: string | undefined,
  inputs: NodeInputs,
): Explanation {
  return toPlain(explanationValue(explain(snapshot, id, key, inputs).explanation)) as unknown as Explanation;
}
