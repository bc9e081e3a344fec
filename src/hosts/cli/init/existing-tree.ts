/** The settings that fit a tree which is there already, from the layouts that sites usually have. */

import { existsSync, readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { library } from "../../../base/libraries/library.js";
import type { Key, Value, ValueMap } from "../../../base/values/value.js";
import { RECORDED_FILES } from "../../../workspace/recording.js";

const PILLAR_FOLDER = /^pillars?$/;
const STATES_FOLDER = /^(?:salt|states?|file_roots)$/;

/** `srv/salt/base/top.sls` is as deep as a top file usually lies. */
const DEEPEST = 4;

function foldersOf(root: string, pattern: string, deep: number = DEEPEST): string[] {
  const ignore = ["**/{node_modules,test,tests,example,examples,classes,nodes}/**"];
  const files = library("fast-glob").sync(pattern, {
    cwd: root,
    deep,
    ignore,
    followSymbolicLinks: false,
    suppressErrors: true,
  });
  return [...new Set(files.map((file) => posix.dirname(file)))].sort();
}

/** The last word that says which it is decides, so that `salt/pillar` is a pillar. */
function roleOf(folder: string): "pillar" | "states" | undefined {
  const name = folder
    .split("/")
    .reverse()
    .find((part) => PILLAR_FOLDER.test(part) || STATES_FOLDER.test(part));
  return name === undefined ? undefined : PILLAR_FOLDER.test(name) ? "pillar" : "states";
}

/** `pillar/` serves `base`, and `pillar/prod/` serves `prod`. A folder inside another root is no root itself. */
function byEnvironment(folders: readonly string[]): Map<Key, string[]> {
  const roots = new Map<Key, string[]>();
  for (const folder of folders) {
    if (folders.some((other) => folder.startsWith(`${other}/`))) continue;
    const name = posix.basename(folder);
    const environment = folder.startsWith(".") || roleOf(name) !== undefined ? "base" : name;
    roots.set(environment, [...(roots.get(environment) ?? []), folder]);
  }
  return roots;
}

/**
 * Where `pillar/dev` and `pillar/prod` each have a top file for `base`, each is the whole pillar of another master, and
 * `pillar/base` holds what they share. Production's is taken.
 */
function pillarRoots(root: string, folders: readonly string[]): Map<Key, string[]> {
  const roots = byEnvironment(folders);
  const forBase = folders.filter((folder) => /^base:/m.test(readFileSync(join(root, folder, "top.sls"), "utf8")));
  const chosen = forBase.find((folder) => posix.basename(folder).startsWith("prod")) ?? forBase[0];
  if (roots.has("base") || chosen === undefined) return roots;
  const shared = posix.join(chosen, "../base");
  return new Map([["base", existsSync(join(root, shared)) ? [chosen, shared] : [chosen]]]);
}

/** It is undefined where the folder holds no tree. */
export function settingsFor(root: string): ValueMap | undefined {
  const has = (path: string): boolean => existsSync(join(root, path));
  const hasClasses = has("classes") || has("reclass-config.yml");
  const tops = foldersOf(root, "**/top.sls");
  const named = tops.filter((folder) => roleOf(folder) === "pillar");
  // A top file in the root is the pillar's, unless the pillar has a folder of its own.
  const isRootPillar = !hasClasses && named.length === 0 && tops.includes(".");
  if (!hasClasses && !isRootPillar && named.length === 0) return undefined;

  const settings = new Map<Key, Value>();
  if (hasClasses && !has("nodes") && has("targets")) settings.set("dialect", "reclass").set("nodes_dir", "targets");
  if (hasClasses && named.length === 1) settings.set("host_pillar", named[0] ?? null);
  if (!hasClasses) settings.set("pillar_roots", pillarRoots(root, isRootPillar ? ["."] : named));

  // Inside a pillar, `salt/` is a folder of SLS files like any other. Under classes, states need no top file.
  const inside = isRootPillar ? [] : tops.filter((folder) => roleOf(folder) === "states" || folder === ".");
  const usual = hasClasses ? ["states", "salt"].filter(has) : [];
  const beside = ["../salt", "../states"].filter((folder) => has(`${folder}/top.sls`));
  const fileRoots = byEnvironment([inside, usual, beside].find((folders) => folders.length > 0) ?? []);
  const formulas = foldersOf(root, "{formulas/*,*-formula}/*/*.sls").map((folder) => posix.dirname(folder));
  for (const folders of fileRoots.values()) folders.push(...new Set(formulas));
  if (fileRoots.size > 0) settings.set("file_roots", fileRoots);

  const [recorded] = foldersOf(root, `*/${RECORDED_FILES.grains}`).filter((folder) =>
    has(`${folder}/${RECORDED_FILES.ids}`),
  );
  if (recorded !== undefined) settings.set("recorded", recorded);
  return settings;
}
