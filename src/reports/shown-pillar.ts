import { type Diagnostic, isError } from "../base/diagnostics/diagnostic.js";
import type { ValueMap } from "../base/values/value.js";
import type { NodeInputs } from "../model/resolution.js";
import type { Attempt, Request } from "../workspace/request.js";
import { gapsIn } from "./gaps.js";
import { Excerpts } from "./hiding/excerpts.js";
import { Hider } from "./hiding/hider.js";
import type { Hiding } from "./hiding/levels.js";

/** What `resolve` and `inventory` print of one node. */
export interface Shown {
  /** Undefined when there is an error. */
  readonly pillar: ValueMap | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

/** The request must be for a report. Each node has a hider of its own, so that it reads the same in both commands. */
export function withHiddenValues(request: Request, attempt: Attempt, hiding: Hiding, inputs?: NodeInputs): Shown {
  const { id, node, resolution } = attempt;
  const hider = new Hider(hiding, request.settings);
  if (resolution !== undefined) hider.learnNode(attempt, inputs ?? request.inputsOf(id));
  const excerpts = new Excerpts(hider, request.tree.cache);
  const found = [...attempt.diagnostics, ...gapsIn(resolution?.hierarchy, request)];
  const diagnostics = found.map((each) => excerpts.diagnostic(each));
  if (node === undefined || diagnostics.some(isError)) return { pillar: undefined, diagnostics };
  // The metadata holds only names, so it stays as it is.
  const metadata = [...node.extPillar()].filter(([key]) => !node.pillars.has(key));
  return { pillar: new Map([...metadata, ...(hider.pillar(node.pillars) as ValueMap)]), diagnostics };
}
