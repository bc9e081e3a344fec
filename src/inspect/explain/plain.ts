import type { Request } from "../../engine/request.js";
import type { ExplanationOf } from "../../expand/explanation.js";
import type { NodeInputs } from "../../hierarchy/resolution.js";
import { type Plain, toPlain } from "../../values/plain.js";
import { recordValue } from "../../values/record.js";
import { explain } from "./explain.js";

export type Explanation = ExplanationOf<Plain>;

export function explainAsPlain(request: Request, id: string, key: string | undefined, inputs: NodeInputs): Explanation {
  return toPlain(recordValue(explain(request, id, key, inputs).explanation)) as unknown as Explanation;
}
