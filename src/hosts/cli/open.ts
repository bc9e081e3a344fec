import { Caches } from "../../base/caches.js";
import { RevisionError } from "../../sources/git/checkout.js";
import type { WorkspaceOptions } from "../../workspace/options.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import { printMessage, WrongCall } from "./output.js";

/** A command gets more than a Salt engine does, since it soon ends, and `diff` holds two trees. */
const COMMAND_BUDGET = 256 * 1024 * 1024;

/** The options with the root that the environment names, where no flag does. */
export function withRoot(options: WorkspaceOptions): WorkspaceOptions {
  return { ...options, root: options.root ?? (process.env.PILLARCLASS_ROOT || undefined) };
}

/** Runs a command on the tree that its flags name, and then prints the profile if one was asked for. */
export async function withWorkspace(
  options: WorkspaceOptions,
  work: (workspace: Workspace) => Promise<void>,
): Promise<void> {
  let workspace: Workspace;
  try {
    workspace = openWorkspace(withRoot(options), new Caches(COMMAND_BUDGET));
  } catch (error) {
    throw error instanceof RevisionError ? new WrongCall(error.diagnostics) : error;
  }
  const { profile, caches } = workspace;
  if (profile === undefined) return work(workspace);
  const { profileText } = await import("./formats/profile-report.js");
  const start = performance.now();
  try {
    await work(workspace);
  } finally {
    printMessage(profileText(profile, performance.now() - start, caches.counts()));
  }
}
