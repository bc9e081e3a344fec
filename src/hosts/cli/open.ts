import { Caches } from "../../base/caches.js";
import type { Overrides } from "../../model/settings.js";
import type { Hiding } from "../../reports/hiding/levels.js";
import { RevisionError, revisionFiles } from "../../sources/git/checkout.js";
import { Engine, openEngine } from "../../workspace/engine.js";
import type { WorkspaceOptions } from "../../workspace/options.js";
import { findRoot, rootOf } from "../../workspace/root.js";
import { rootIn, Site, type SiteInputs } from "../../workspace/site.js";
import { openWorkspace, type Workspace } from "../../workspace/workspace.js";
import { pillarFolder, siteInputsFrom } from "./inputs.js";
import type { TreeOptions } from "./options.js";
import { printMessage, WrongCall } from "./output.js";

/** More than a Salt engine gets, since a command soon ends, and `diff` holds two trees. */
const COMMAND_BUDGET = 256 * 1024 * 1024;

export function overridesFrom(options: TreeOptions): Overrides {
  const { strict, dialect, classesDir, nodesDir, env } = options;
  return { strict, dialect, classesDir, nodesDir, environment: env, hostPillar: pillarFolder(options) };
}

/** Throws a `TreeError`. */
export function rootFrom(options: TreeOptions): string {
  const overrides = overridesFrom(options);
  const named = options.root ?? (process.env.PILLARCLASS_ROOT || undefined);
  if (named === undefined) return findRoot(process.cwd(), overrides);
  return rootOf(rootIn(named, options.env, options.rev), overrides);
}

/** The tree of `--root`, as it is in `--rev`. Throws a `TreeError`. */
export async function engineFrom(options: TreeOptions, caches: Caches): Promise<Engine> {
  const root = rootFrom(options);
  const overrides = overridesFrom(options);
  if (options.rev === undefined) return openEngine(root, overrides, caches);
  try {
    return new Engine(revisionFiles(root, options.rev, caches), overrides, caches);
  } catch (error) {
    throw error instanceof RevisionError ? new WrongCall(error.diagnostics) : error;
  }
}

/** Runs a command that opens its own trees, and then prints the profile if one was asked for. */
export async function withInputs(
  options: TreeOptions & { readonly hide?: Hiding },
  work: (inputs: SiteInputs, caches: Caches) => Promise<void>,
): Promise<void> {
  const caches = new Caches(COMMAND_BUDGET);
  const inputs = siteInputsFrom(options, caches);
  if (inputs.profile === undefined) return work(inputs, caches);
  const { profileText } = await import("./formats/profile-report.js");
  const start = performance.now();
  try {
    await work(inputs, caches);
  } finally {
    printMessage(profileText(inputs.profile, performance.now() - start, caches.counts()));
  }
}

/** Runs a command on the tree that the options name. */
export function withSite(options: TreeOptions, work: (site: Site) => Promise<void>): Promise<void> {
  return withInputs(options, async (inputs, caches) => work(new Site(await engineFrom(options, caches), inputs)));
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
  const start = performance.now();
  let workspace: Workspace;
  try {
    workspace = openWorkspace(withRoot(options), new Caches(COMMAND_BUDGET));
  } catch (error) {
    throw error instanceof RevisionError ? new WrongCall(error.diagnostics) : error;
  }
  const { profile, caches } = workspace;
  if (profile === undefined) return work(workspace);
  const { profileText } = await import("./formats/profile-report.js");
  try {
    await work(workspace);
  } finally {
    printMessage(profileText(profile, performance.now() - start, caches.counts()));
  }
}
