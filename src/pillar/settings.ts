import { posix } from "node:path";
import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import { pythonStr } from "../base/values/python.js";
import { isList, isMap, type Value } from "../base/values/value.js";
import { positionsIn } from "../model/config-file.js";
import { type GivenSettings, pathFromRoot, type Settings } from "../model/settings.js";
import { ENVIRONMENT_MARK } from "../sources/environment-mark.js";
import { decryptPillarEntries } from "./decrypt-pillar.js";
import { MasterOptions } from "./master-options.js";
import { type MasterPaths, readMasterPaths } from "./master-paths.js";
import type { SaltMergeRules } from "./merge.js";
import { type RenderingOptions, readRenderingOptions } from "./rendering-options.js";

/** These would have no effect here, and a setting that is ignored misleads. */
const CLASS_SETTINGS = [
  "classes_dir",
  "nodes_dir",
  "node_patterns",
  "lists",
  "list_keys",
  "references",
  "jinja",
  "host_pillar",
  "use_host_pillar",
];

const STRATEGIES = ["smart", "recurse", "overwrite", "none"];

export interface PillarSettings extends Settings, RenderingOptions {
  /** Each environment's folders, from the tree's root. They may hold globs and `__env__`. */
  readonly roots: ReadonlyMap<string, readonly string[]>;
  /** The folders that hold those of every environment. */
  readonly folders: readonly string[];
  readonly masterPaths: MasterPaths;
  readonly pillarenv: string | undefined;
  readonly merging: SaltMergeRules;
  /** It is true under the strategy `none`: with no pillarenv, only the top file of the saltenv is read. */
  readonly readsOneTop: boolean;
  readonly includesOverride: boolean;
  /** These environments are merged first, in this order. */
  readonly environmentOrder: readonly string[];
  /** Whether Salt runs its ext_pillars first, and lays this pillar over what they give. */
  readonly extPillarFirst: boolean;
  /** The key paths of `decrypt_pillar`, under which PGP messages are opened once the pillar is merged. */
  readonly decryptedPaths: readonly (readonly string[])[];
  readonly options: MasterOptions;
}

export function isPillarSettings(settings: Settings): settings is PillarSettings {
  return "merging" in settings && "roots" in settings;
}

function readStrategy(options: MasterOptions): string {
  const name = "pillar_source_merging_strategy";
  const strategy = options.string(name) ?? "smart";
  if (strategy === "smart" && /(?:^|\|)yamlex$|^yamlex_/.test(options.string("renderer") ?? "")) {
    throw options.refuse(["renderer"], "makes Salt merge by aggregation, which is not supported");
  }
  if (STRATEGIES.includes(strategy)) return strategy;
  const help = didYouMean(strategy, STRATEGIES) ?? `the choices are ${STRATEGIES.join(", ")}`;
  throw options.refuse([name], `names "${strategy}", which is not supported`, help);
}

/** Throws a `TreeError`. */
export function readMerging(options: MasterOptions): SaltMergeRules {
  const strategy = readStrategy(options);
  return {
    strategy: strategy === "overwrite" ? strategy : "recurse",
    mergesLists: options.boolean("pillar_merge_lists") && strategy !== "none",
  };
}

function readRoots(options: MasterOptions, given: GivenSettings): Map<string, readonly string[]> {
  const written = options.dictionary("pillar_roots");
  if (written === undefined) return new Map([["base", [given.base]]]);
  const foldersOf = (name: string, folders: Value): string[] => {
    if (!isList(folders) || !folders.every((folder) => typeof folder === "string" && folder !== "")) {
      throw options.refuse(["pillar_roots", name], "must be a list of folders");
    }
    return folders.map((folder) => pathFromRoot(given, pythonStr(folder)));
  };
  return new Map(Array.from(written, ([name, folders]) => [pythonStr(name), foldersOf(pythonStr(name), folders)]));
}

/** For a pillarenv that has no roots, Salt would give every minion an empty pillar, in silence. */
function readPillarenv(options: MasterOptions, roots: ReadonlyMap<string, unknown>): string | undefined {
  // A tree that names no roots is whichever environment the master serves it as.
  if (!options.isWritten("pillarenv") && !options.isWritten("pillar_roots")) return undefined;
  const name = options.string("pillarenv");
  if (name === undefined || roots.has(name) || roots.has(ENVIRONMENT_MARK)) return name;
  const help = didYouMean(name, roots.keys()) ?? `pillar_roots has ${[...roots.keys()].join(", ")}`;
  throw options.refuse(["pillarenv"], `names "${name}", which is not in pillar_roots`, help);
}

function readDecryptedPaths(options: MasterOptions): (readonly string[])[] {
  const written = options.all.get("decrypt_pillar") ?? [];
  if (!isList(written) && !isMap(written)) throw options.refuse(["decrypt_pillar"], "must be a list of key paths");
  const allowed = options.strings("decrypt_pillar_renderers");
  return decryptPillarEntries(options.all).map(({ path, renderer }) => {
    if (renderer !== "gpg") {
      throw options.refuse(["decrypt_pillar"], `asks for the renderer "${renderer}", and only gpg is supported`);
    }
    if (allowed.length > 0 && !allowed.includes(renderer)) {
      throw options.refuse(["decrypt_pillar_renderers"], "does not allow gpg, which decrypt_pillar asks for");
    }
    return path;
  });
}

function refuseClassSettings({ config }: GivenSettings): void {
  const misplaced = CLASS_SETTINGS.filter((name) => (config.get(name) ?? null) !== null);
  if (misplaced.length === 0) return;
  const refusal = (name: string): Diagnostic =>
    diagnostic(
      "error",
      "invalid-config",
      `"${name}" is a setting of class trees, and this is a plain pillar`,
      positionsIn(config, [name]),
      name === "lists" ? "use pillar_merge_lists" : undefined,
    );
  throw new TreeError(misplaced.map(refusal));
}

/** The folder that holds all that a root can stand for, where its path has a glob or `__env__` in it. */
function fixedPart(folder: string): string {
  const at = folder.replace(ENVIRONMENT_MARK, "*").search(/[*?[]/);
  return at < 0 ? folder : posix.dirname(folder.slice(0, at + 1));
}

/** Throws a `TreeError`. */
export function readPillarSettings(given: GivenSettings): PillarSettings {
  refuseClassSettings(given);
  const { common, config, overrides } = given;
  const options = new MasterOptions(config, overrides.master);
  if (options.boolean("use_yamlloader_old")) throw options.refuse(["use_yamlloader_old"], "is not supported");
  const roots = readRoots(options, given);
  const pillarenv = readPillarenv(options, roots);
  // This only checks the type. Targets read the groups from `opts`, as Salt's do.
  options.dictionary("nodegroups");
  return {
    ...common,
    dialect: "pillar",
    levels: {},
    defaultEnvironment: overrides.environment ?? pillarenv ?? "base",
    metadata: undefined,
    roots,
    folders: [...new Set([...roots.values()].flat().map(fixedPart))],
    masterPaths: readMasterPaths(given),
    pillarenv,
    ...readRenderingOptions(options, "pillar"),
    merging: readMerging(options),
    readsOneTop: readStrategy(options) === "none",
    includesOverride: options.boolean("pillar_includes_override_sls"),
    environmentOrder: options.strings("env_order"),
    extPillarFirst: options.boolean("ext_pillar_first"),
    decryptedPaths: readDecryptedPaths(options),
    options,
  };
}
