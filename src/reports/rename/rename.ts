import { fault } from "../../base/diagnostics/tree-error.js";
import type { Workspace } from "../../workspace/workspace.js";
import type { Rename, RenamePlan } from "./plan.js";

/** Writes nothing. Throws a `TreeError` to refuse, whose diagnostics name the lines and hide what reports hide. */
export function planRename(_workspace: Workspace, { kind }: Rename): RenamePlan {
  throw fault("unsupported", `a ${kind} cannot be renamed yet`, []);
}
