import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { type SourceFile, startOf } from "../../../base/diagnostics/source.js";
import { fault } from "../../../base/diagnostics/tree-error.js";
import { globRegex } from "../../../base/values/glob.js";
import { describeType, EMPTY_MAP, isList, isMap, type Value, type ValueMap } from "../../../base/values/value.js";
import { readSource } from "../../../workspace/input-files.js";
import { parseData } from "../../../yaml/data.js";
import { unpack } from "../wire.js";
import { filesMatching } from "./include-files.js";
import { runTool } from "./salt-python.js";
import type { SaltSite } from "./site.js";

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

/** Salt's loader takes more than YAML allows, such as a `]` at the margin. Where it refuses too, our error is the clearer. */
async function parseAsSalt(source: SourceFile, python: string | undefined): Promise<Value> {
  try {
    return parseData(source);
  } catch (ourError) {
    const answer = await runTool(python, "read_config", source.text)
      .next()
      .catch(() => undefined);
    if (answer === undefined || answer.done) throw ourError;
    return unpack(answer.value.value);
  }
}

async function readFile(path: string, python: string | undefined): Promise<ConfigFile> {
  const settings = await parseAsSalt(readSource(path), python);
  if (isMap(settings)) return { path, settings };
  if (!settings || (isList(settings) && settings.length === 0)) return { path, settings: EMPTY_MAP };
  throw fault("invalid-config", `Salt's configuration must be a map, not ${describeType(settings)}`, [startOf(path)]);
}

/** The value of an `include` in the file `from`, as absolute patterns. */
function patternsOf(include: Value | undefined, from: string): string[] {
  const written = (isList(include) ? include : [include]).filter((pattern) => typeof pattern === "string");
  return written.filter(Boolean).map((pattern) => resolve(dirname(from), pattern.replace(/^~(?=\/)/, homedir())));
}

async function readIncludes(patterns: readonly string[], site: SaltSite, seen: Set<string>): Promise<ConfigFile[]> {
  const files: ConfigFile[] = [];
  for (const path of patterns.flatMap(filesMatching)) {
    // Salt writes its schedule there, and sets the file aside if it is broken.
    if (seen.has(path) || path.endsWith("_schedule.conf")) continue;
    seen.add(path);
    const file = await readFile(path, site.python);
    files.push(file, ...(await readIncludes(patternsOf(file.settings.get("include"), path), site, seen)));
  }
  return files;
}

/** Reads every file as Salt does, except `ours`. Throws a `TreeError`. */
export async function readSaltConfig(site: SaltSite, ours: string): Promise<SaltConfig> {
  const path = join(site.configDir, site.role);
  const main = existsSync(path) ? await readFile(path, site.python) : { path, settings: EMPTY_MAP };
  const usual = `${site.role}.d/*.conf`;
  const defaults = patternsOf(
    main.settings.has("default_include") ? main.settings.get("default_include") : usual,
    path,
  );
  const includes = patternsOf(main.settings.get("include"), path);
  const findsOurs = (pattern: string): boolean =>
    pattern.split("/").length === ours.split("/").length && globRegex(pattern).test(ours);
  const seen = new Set([path, ours]);
  if (defaults.some(findsOurs)) {
    const dropIns = await readIncludes(defaults, site, seen);
    return { main, dropIns, included: await readIncludes(includes, site, seen) };
  }
  if (includes.some(findsOurs) && defaults.flatMap(filesMatching).length === 0) {
    return { main, dropIns: await readIncludes(includes, site, seen), included: [] };
  }
  const message = `default_include must be ${usual}, or cover those files, or Salt would not read the drop-in`;
  throw fault("invalid-config", message, [startOf(path)]);
}

/** The files whose value of `key` counts. */
export function filesSetting(config: SaltConfig, key: string): readonly ConfigFile[] {
  const groups = [config.included, config.dropIns, [config.main]];
  return groups.map((files) => files.filter((file) => file.settings.has(key))).find((files) => files.length > 0) ?? [];
}
