import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Caches } from "../base/caches.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { type Overrides, SETTINGS_FILE } from "../model/settings.js";
import type { Dialect } from "../model/tree.js";
import { ENVIRONMENT_MARK, inEnvironment } from "../sources/environment-mark.js";
import type { Files } from "../sources/files.js";
import { FolderFiles } from "../sources/folder-files.js";
import { revisionFiles } from "../sources/git/checkout.js";
import { OverlayFiles } from "../sources/overlay-files.js";
import { DIALECTS } from "./dialects.js";
import type { WorkspaceOptions } from "./options.js";

function isTree(folder: string, { classesDir = "classes" }: Overrides): boolean {
  const marks = Object.values(DIALECTS).flatMap(({ marks }: Dialect) => marks);
  return [SETTINGS_FILE, classesDir, ...marks].some((name) => existsSync(join(folder, name)));
}

/** The absolute root of a tree that is named by its root or by its classes folder. */
export function rootOf(path: string, overrides: Overrides): string {
  const folder = resolve(path);
  const isClasses = basename(folder) === (overrides.classesDir ?? "classes") && !isTree(folder, overrides);
  return isClasses ? dirname(folder) : folder;
}

/** The nearest tree at or above `start`. Throws a `TreeError`. */
export function findRoot(start: string, overrides: Overrides): string {
  for (let folder = resolve(start); ; folder = dirname(folder)) {
    if (isTree(folder, overrides)) return folder;
    if (folder !== dirname(folder)) continue;
    const help = "run this inside a folder that holds classes/ or top.sls, or name one with --root or PILLARCLASS_ROOT";
    throw fault("tree-not-found", `there is no tree at or above ${start}`, [], help);
  }
}

/**
 * A root with an environment's name in place of `__env__`. With a revision, the folder need not be on the disk.
 * Throws a `TreeError`.
 */
function rootIn(root: string, environment: string = "base", revision?: string): string {
  if (!root.includes(ENVIRONMENT_MARK)) return root;
  const folder = inEnvironment(root, environment);
  const staysInside = environment.split("/").every((part) => part !== "" && !part.startsWith("."));
  if (staysInside && (revision !== undefined || existsSync(folder))) return folder;
  throw fault("environment-not-found", `there is no environment "${environment}" in ${root}`, []);
}

/** The files of the tree that the options name. Throws a `TreeError`. */
export function filesOf(options: WorkspaceOptions, caches: Caches): Files {
  const { files, root, env, rev, unsaved } = options;
  if (files !== undefined) return files;
  const folder = root === undefined ? findRoot(process.cwd(), options) : rootOf(rootIn(root, env, rev), options);
  if (rev !== undefined) return revisionFiles(folder, rev, caches);
  return unsaved === undefined ? new FolderFiles(folder) : new OverlayFiles(new FolderFiles(folder), unsaved);
}
