import { isError } from "../../base/diagnostics/diagnostic.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import { type Plain, toPlain } from "../../base/values/plain.js";
import { recordValue } from "../../base/values/record.js";
import type { Site } from "../../workspace/site.js";
import { type ExplainOptions, explainNode } from "./explain.js";
import type { ExplanationOf } from "./explanation.js";

export type Explanation = ExplanationOf<Plain>;

/** Throws a `TreeError` wherever the command would fail. */
export function explainAsPlain(site: Site, id: string, key: string | undefined, options: ExplainOptions): Explanation {
  const { explanation } = explainNode(site, id, key, options);
  if (explanation.gaps.some(isError)) throw new TreeError(explanation.gaps);
  return toPlain(recordValue(explanation)) as unknown as Explanation;
}
