import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname } from "node:path";
import fastGlob from "fast-glob";
import { type SourceFile, startOf } from "../../../diagnostics/source.js";
import { fault } from "../../../diagnostics/tree-error.js";
import { decodeFile, unreadable } from "../../../sources/text.js";
import { compareText } from "../../../values/python.js";
import { describeType, EMPTY_MAP, isList, isMap, type Value, type ValueMap } from "../../../values/value.js";
import { parseData } from "../../../yaml/data.js";

/** Which Salt is meant: a master's configuration, or a masterless minion's. */
export interface SaltSite {
  readonly configDir: string;
  readonly role: "master" | "minion";
}

export interface ConfigFile {
  readonly path: string;
  readonly settings: ValueMap;
}

/** Within a group, Salt joins lists and merges maps. A later group's key replaces an earlier group's. */
export interface SaltConfig {
  readonly main: ConfigFile;
  readonly dropIns: readonly ConfigFile[];
  readonly included: readonly ConfigFile[];
}

export function readSource(path: string): SourceFile {
  try {
    return decodeFile(path, readFileSync(path));
  } catch (error) {
    throw unreadable(path, error);
  }
}

function readFile(path: string): ConfigFile {
  const settings = parseData(readSource(path)) ?? EMPTY_MAP;
  if (isMap(settings)) return { path, settings };
  throw fault("invalid-config", `Salt's configuration must be a map, not ${describeType(settings)}`, [startOf(path)]);
}

function readIncludes(patterns: Value | undefined, from: string, seen: Set<string>): ConfigFile[] {
  const files: ConfigFile[] = [];
  for (const pattern of isList(patterns) ? patterns : [patterns]) {
    if (typeof pattern !== "string" || pattern === "") continue;
    const paths = fastGlob.sync(pattern.replace(/^~(?=\/)/, homedir()), { cwd: dirname(from), absolute: true });
    for (const path of paths.sort(compareText)) {
      if (seen.has(path)) continue;
      seen.add(path);
      const file = readFile(path);
      files.push(file, ...readIncludes(file.settings.get("include"), path, seen));
    }
  }
  return files;
}

/** Reads every file as Salt does, except `ours`. Throws a `TreeError`. */
export function readSaltConfig({ configDir, role }: SaltSite, ours: string): SaltConfig {
  const path = `${configDir}/${role}`;
  const main = existsSync(path) ? readFile(path) : { path, settings: EMPTY_MAP };
  const usual = `${role}.d/*.conf`;
  const pattern = main.settings.has("default_include") ? main.settings.get("default_include") : usual;
  if (pattern !== usual && pattern !== `${configDir}/${usual}`) {
    throw fault("invalid-config", `default_include must be ${usual}, or Salt would not read the drop-in`, [
      startOf(path),
    ]);
  }
  const seen = new Set([path, ours]);
  const dropIns = readIncludes(usual, path, seen);
  return { main, dropIns, included: readIncludes(main.settings.get("include"), path, seen) };
}

/** The files whose value of `key` counts. */
export function filesSetting(config: SaltConfig, key: string): readonly ConfigFile[] {
  const groups = [config.included, config.dropIns, [config.main]];
  return groups.map((files) => files.filter((file) => file.settings.has(key))).find((files) => files.length > 0) ?? [];
}
