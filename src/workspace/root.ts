import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fault } from "../base/diagnostics/tree-error.js";
import { type Overrides, SETTINGS_FILE } from "../model/settings.js";
import type { Dialect } from "../model/tree.js";
import { DIALECTS } from "./dialects.js";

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
