import type { NodeInputs, Request } from "../../engine/engine.js";
import { type Plain, toPlain } from "../../values/plain.js";
import { recordValue } from "../../values/record.js";
import { explain } from "./explain.js";
import type { ExplanationOf } from "./explanation.js";

export type Explanation = ExplanationOf<Plain>;

export function explainAsPlain(request: Request, id: string, key: string | undefined, inputs: NodeInputs): Explanation {
  return toPlain(recordValue(explain(request, id, key, inputs).explanation)) as unknown as Explanation;
}
