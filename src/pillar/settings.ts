import { posix } from "node:path";
import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { startOf } from "../base/diagnostics/source.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import { isGlob } from "../base/values/glob.js";
import { pythonStr } from "../base/values/python.js";
import { isList, isMap, type Key, type Value, type ValueMap } from "../base/values/value.js";
import { positionsIn } from "../model/config-file.js";
import { type GivenSettings, pathFromRoot, SETTINGS_FILE, type Settings } from "../model/settings.js";
import { ENVIRONMENT_MARK } from "../sources/environment-mark.js";
import { pillarStyle, type TemplateStyle } from "../template/style.js";
import type { MergeRules } from "./merge.js";

/** The master options that change a plain pillar, under Salt's own names. */
export const SALT_OPTIONS = [
  "pillar_roots",
  "pillarenv",
  "pillar_source_merging_strategy",
  "pillar_merge_lists",
  "pillar_includes_override_sls",
  "nodegroups",
  "jinja_env",
  "jinja_sls_env",
] as const;

type SaltOption = (typeof SALT_OPTIONS)[number];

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
  /** Each environment's folders, from the tree's root. */
  readonly roots: ReadonlyMap<string, readonly string[]>;
  /** The folders of every environment together. */
  readonly folders: readonly string[];
  readonly pillarenv: string | undefined;
  readonly merging: MergeRules;
  /** The strategy `none`: with no pillarenv, only the top file of the saltenv is read. */
  readonly readsOneTop: boolean;
  readonly includesOverride: boolean;
  readonly topStyle: TemplateStyle;
  readonly slsStyle: TemplateStyle;
  /** Those of `SALT_OPTIONS` that are set, as written. */
  readonly written: ValueMap;
  /** Where a setting is written; nowhere if it is not. */
  positionsOf(...path: string[]): Position[];
}

export function isPillarSettings(settings: Settings): settings is PillarSettings {
  return "merging" in settings && "roots" in settings;
}

class OptionReader {
  constructor(private readonly given: GivenSettings) {}

  refuse(path: readonly string[], complaint: string, help?: string): TreeError {
    const message = `the setting "${path.join(":")}" ${complaint}`;
    return fault("invalid-config", message, positionsIn(this.given.config, path), help);
  }

  boolean(name: SaltOption): boolean {
    const value = this.given.config.get(name) ?? false;
    if (typeof value !== "boolean") throw this.refuse([name], "must be true or false");
    return value;
  }

  string(name: SaltOption): string | undefined {
    const value = this.given.config.get(name) ?? undefined;
    if (value !== undefined && typeof value !== "string") throw this.refuse([name], "must be a string");
    return value || undefined;
  }

  dictionary(name: SaltOption): ValueMap | undefined {
    const value = this.given.config.get(name) ?? undefined;
    if (value !== undefined && !isMap(value)) throw this.refuse([name], "must be a dictionary");
    return value;
  }

  strategy(): string {
    const name = "pillar_source_merging_strategy";
    const strategy = this.string(name) ?? "smart";
    if (STRATEGIES.includes(strategy)) return strategy;
    const help = didYouMean(strategy, STRATEGIES) ?? `the choices are ${STRATEGIES.join(", ")}`;
    throw this.refuse([name], `names "${strategy}", which is not supported`, help);
  }

  style(name: SaltOption): TemplateStyle {
    const [position = startOf(SETTINGS_FILE)] = positionsIn(this.given.config, [name]);
    try {
      return pillarStyle(this.dictionary(name), position);
    } catch (error) {
      if (!(error instanceof TreeError)) throw error;
      throw new TreeError(error.diagnostics.map((found): Diagnostic => ({ ...found, code: "invalid-config" })));
    }
  }

  roots(): Map<string, readonly string[]> {
    const written = this.dictionary("pillar_roots");
    if (written === undefined) return new Map([["base", [this.given.base]]]);
    const foldersOf = (name: string, folders: Value): string[] => {
      const path = ["pillar_roots", name];
      if (!isList(folders) || !folders.every((folder) => typeof folder === "string" && folder !== "")) {
        throw this.refuse(path, "must be a list of folders");
      }
      const names = folders.map(pythonStr);
      if (names.some(isGlob)) throw this.refuse(path, "holds a glob, which is not supported", "list each folder");
      const paths = names.map((folder) => pathFromRoot(this.given, folder));
      return paths.map((each) => (each === this.given.root ? "." : each));
    };
    return new Map(Array.from(written, ([name, folders]) => [pythonStr(name), foldersOf(pythonStr(name), folders)]));
  }

  /** Salt would give every minion an empty pillar, in silence. */
  pillarenv(roots: ReadonlyMap<string, unknown>): string | undefined {
    const name = this.string("pillarenv");
    if (name === undefined || roots.has(name) || roots.has(ENVIRONMENT_MARK)) return name;
    const help = didYouMean(name, roots.keys()) ?? `pillar_roots has ${[...roots.keys()].join(", ")}`;
    throw this.refuse(["pillarenv"], `names "${name}", which is not in pillar_roots`, help);
  }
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

/** Throws a `TreeError`. */
export function readPillarSettings(given: GivenSettings): PillarSettings {
  refuseClassSettings(given);
  const { common, config, overrides } = given;
  const options = new OptionReader(given);
  const roots = options.roots();
  const strategy = options.strategy();
  const pillarenv = options.pillarenv(roots);
  // Only checked here. Targets read it from the options, as Salt's do.
  options.dictionary("nodegroups");
  const folders = [...roots].flatMap(([name, each]) => (name === ENVIRONMENT_MARK ? each.map(fixedPart) : each));
  const isSet = ([name, value]: [Key, Value]): boolean =>
    value !== null && SALT_OPTIONS.some((option) => option === name);
  return {
    ...common,
    dialect: "pillar",
    levels: {},
    folders: [...new Set(folders)],
    defaultEnvironment: overrides.environment ?? pillarenv ?? "base",
    metadata: undefined,
    roots,
    pillarenv,
    merging: {
      strategy: strategy === "overwrite" ? strategy : "recurse",
      mergesLists: options.boolean("pillar_merge_lists") && strategy !== "none",
    },
    readsOneTop: strategy === "none",
    includesOverride: options.boolean("pillar_includes_override_sls"),
    topStyle: options.style("jinja_env"),
    slsStyle: options.style("jinja_sls_env"),
    written: new Map([...config].filter(isSet)),
    positionsOf: (...path) => positionsIn(config, path),
  };
}

/** The folder that holds every environment's, for a path with `__env__` in it. */
function fixedPart(folder: string): string {
  const at = folder.indexOf(ENVIRONMENT_MARK);
  return at < 0 ? folder : posix.dirname(folder.slice(0, at + 1));
}
