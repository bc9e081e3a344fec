import { Caches, type Reservation } from "../../base/caches.js";
import { RevisionError } from "../../sources/git/checkout.js";
import { builtIn } from "../../sources/program.js";
import type { WorkspaceOptions } from "../../workspace/options.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import { printMessage, WrongCall } from "./output.js";

/** A command gets more than a Salt engine does, since it soon ends, and `diff` holds two trees. */
const COMMAND_BUDGET = 256 * 1024 * 1024;

/**
 * Left alone, V8 lets the heap grow to four times what is in use, which for a fleet's states is a gigabyte. Only a command
 * that has kept much is held back, since V8 refuses compiled code that was saved under other flags.
 */
class CommandCaches extends Caches {
  private untilRestraint = COMMAND_BUDGET / 3;

  override charge(reservation: Reservation, bytes: number): void {
    this.untilRestraint -= bytes;
    if (this.untilRestraint < 0) {
      this.untilRestraint = Number.POSITIVE_INFINITY;
      builtIn("node:v8").setFlagsFromString("--heap-growing-percent=100");
    }
    super.charge(reservation, bytes);
  }
}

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
    workspace = openWorkspace(withRoot(options), new CommandCaches(COMMAND_BUDGET));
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
