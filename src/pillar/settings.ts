import { posix } from "node:path";
import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { startOf } from "../base/diagnostics/source.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import { pythonStr } from "../base/values/python.js";
import { isList, isMap, type Value } from "../base/values/value.js";
import { positionsIn } from "../model/config-file.js";
import { type GivenSettings, pathFromRoot, SETTINGS_FILE, type Settings } from "../model/settings.js";
import { ENVIRONMENT_MARK } from "../sources/environment-mark.js";
import type { RendererOptions } from "../template/sls/renderer.js";
import { pillarStyle, type TemplateStyle } from "../template/style.js";
import { decryptPillarEntries } from "./decrypt-pillar.js";
import { TOP_FILE } from "./environment.js";
import { MasterOptions } from "./master-options.js";
import { type MasterPaths, readMasterPaths } from "./master-paths.js";
import type { SaltMergeRules } from "./merge.js";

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

export interface PillarSettings extends Settings {
  /** Each environment's folders, from the tree's root. They may hold globs and `__env__`. */
  readonly roots: ReadonlyMap<string, readonly string[]>;
  /** The folders that hold those of every environment. */
  readonly folders: readonly string[];
  readonly masterPaths: MasterPaths;
  readonly pillarenv: string | undefined;
  /** The path of the top file in each environment. */
  readonly topFile: string;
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
  readonly topStyle: TemplateStyle;
  readonly slsStyle: TemplateStyle;
  readonly renderers: RendererOptions;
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

function readStyle(options: MasterOptions, name: "jinja_env" | "jinja_sls_env"): TemplateStyle {
  const environment = new Map(options.dictionary(name));
  // These two are older than `jinja_env`, and beat it.
  if (options.boolean("jinja_trim_blocks")) environment.set("trim_blocks", true);
  if (options.boolean("jinja_lstrip_blocks")) environment.set("lstrip_blocks", true);
  const strictUndefined = !options.boolean("allow_undefined");
  try {
    return { ...pillarStyle(environment, startOf(SETTINGS_FILE)), strictUndefined };
  } catch (error) {
    if (!(error instanceof TreeError)) throw error;
    const [first] = error.diagnostics;
    throw options.refuse([name], `cannot be followed: ${first?.message}`, first?.help);
  }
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

function readTopPath(options: MasterOptions): string {
  const path = posix.normalize((options.string("state_top") ?? TOP_FILE).replace(/^salt:\/\/|^\/+/, ""));
  if (/^(?:\.\.)?\//.test(path)) throw options.refuse(["state_top"], "must lie inside the roots");
  return path;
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
    topFile: readTopPath(options),
    merging: readMerging(options),
    readsOneTop: readStrategy(options) === "none",
    includesOverride: options.boolean("pillar_includes_override_sls"),
    environmentOrder: options.strings("env_order"),
    extPillarFirst: options.boolean("ext_pillar_first"),
    decryptedPaths: readDecryptedPaths(options),
    topStyle: readStyle(options, "jinja_env"),
    slsStyle: readStyle(options, "jinja_sls_env"),
    renderers: {
      renderer: options.string("renderer"),
      blacklist: options.strings("renderer_blacklist"),
      whitelist: options.strings("renderer_whitelist"),
    },
    options,
  };
}
