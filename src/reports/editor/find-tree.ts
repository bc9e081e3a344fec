/**
 * Which tree an open file belongs to. The nearest folder that looks like a root will not do, as it does for a command:
 * a folder of states has a `top.sls` too, and may lie beside its tree.
 */

import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { SETTINGS_FILE } from "../../model/settings.js";
import { TOP_FILE } from "../../pillar/environment.js";
import { isWithin } from "../../sources/files.js";
import { reasonOf } from "../../sources/text.js";
import { DIALECTS } from "../../workspace/dialects.js";
import type { WorkspaceOptions } from "../../workspace/options.js";
import { openWorkspace } from "../../workspace/workspace.js";
import { OpenFile } from "./open-file.js";

export interface FoundTree {
  readonly root: string;
  /** The folder of states that the file is in, where no setting names it. */
  readonly states?: string;
}

/** What Salt's manual and most sites call their folder of states. */
const STATE_FOLDERS = ["salt", "states"];

function foldersAbove(file: string): string[] {
  const folder = dirname(file);
  return folder === file ? [] : [folder, ...foldersAbove(folder)];
}

function has(folder: string, name: string): boolean {
  return existsSync(join(folder, name));
}

function hasSettings(folder: string): boolean {
  return [SETTINGS_FILE, DIALECTS.reclass.configFile ?? ""].some((name) => has(folder, name));
}

function looksLikeRoot(folder: string): boolean {
  return has(folder, TOP_FILE) || (has(folder, "classes") && has(folder, "nodes"));
}

/** A tree whose settings are broken takes every file below it, so that it can say what is wrong. */
function claims(root: string, file: string, options: WorkspaceOptions): boolean {
  try {
    const request = openWorkspace({ ...options, root, decrypts: false }).request();
    return dirname(file) === root || new OpenFile(request, file).home !== undefined;
  } catch (error) {
    diagnosticsOf(error);
    return isWithin(file, root);
  }
}

function foldersIn(folder: string): string[] {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch (error) {
    reasonOf(error);
    return [];
  }
}

/** `projects` are the folders that the editor has open. Only within them is a tree looked for beside the file's folders. */
export function findTree(file: string, projects: readonly string[], options: WorkspaceOptions): FoundTree | undefined {
  const above = foldersAbove(file);
  const marked = above.find(looksLikeRoot);
  const isNear = (folder: string): boolean =>
    projects.some((project) => isWithin(folder, project)) || (marked !== undefined && folder === dirname(marked));
  const claiming = (folders: readonly string[]): string | undefined =>
    folders.find((folder) => hasSettings(folder) && claims(folder, file, options));
  const root = claiming(above) ?? claiming(above.filter(isNear).flatMap(foldersIn));
  if (root !== undefined) return { root };
  if (marked !== undefined && STATE_FOLDERS.includes(basename(marked)) && !has(marked, "classes")) {
    const pillar = [join(dirname(marked), "pillar"), dirname(marked)].find(looksLikeRoot);
    return pillar === undefined ? undefined : { root: pillar, states: marked };
  }
  const last = marked ?? above.find(hasSettings);
  return last === undefined ? undefined : { root: last };
}
