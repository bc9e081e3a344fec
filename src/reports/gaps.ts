import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { Hierarchy } from "../model/hierarchy.js";
import type { Request } from "../workspace/request.js";

/**
 * What a report could not know of a node, for a command whose answer may then be short. A Salt call with no answer
 * stays an error. To have no keys is usual, so that is a warning unless the tree is strict.
 */
export function gapsIn(hierarchy: Hierarchy | undefined, { settings }: Request): Diagnostic[] {
  const gaps = hierarchy?.gaps ?? [];
  return gaps.map((gap) => ({ ...gap, severity: gap.code === "decrypt" && !settings.strict ? "warning" : "error" }));
}
