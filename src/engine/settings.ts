import { posix } from "node:path";
import type { Code } from "../diagnostics/codes.js";
import type { SourceFile } from "../diagnostics/source.js";
import { DIALECTS, type Dialect, type DialectName, type Level } from "../dialects/dialects.js";
import { reclassConventions } from "../dialects/reclass/config.js";
import { checkConfig, positionsIn, readConfigFile } from "../document/config-file.js";
import { settingsFile } from "../document/validators.generated.js";
import { NodePattern } from "../hierarchy/node-patterns.js";
import { keyText } from "../values/json.js";
import { pythonStr } from "../values/python.js";
import { EMPTY_MAP, isList, isMap, type ValueMap } from "../values/value.js";

export const SETTINGS_FILE = "pillarclass.yml";
export const RECLASS_CONFIG_FILE = "reclass-config.yml";

/** What a flag, a library call or a Salt stanza says in place of the settings file. */
export interface Overrides {
  readonly strict?: boolean | undefined;
  readonly dialect?: DialectName | undefined;
  readonly classesDir?: string | undefined;
  readonly nodesDir?: string | undefined;
  /** The options of a `reclass` stanza. */
  readonly reclass?: ValueMap | undefined;
}

/** reclass's checks on a value that overrides another. Without them, the later value always wins. */
export interface Overriding {
  readonly allowed: Readonly<Record<string, boolean>>;
  readonly missingReferences: "error" | "ignore";
  readonly finalValues: "error" | "ignore";
}

/** The settings that `reclass-config.yml` can give. */
export interface Conventions {
  readonly classesDir: string;
  readonly nodesDir: string;
  readonly composeNodeNames: boolean;
  /** These add classes to the nodes that exist, and make no others. */
  readonly patterns: readonly NodePattern[];
  readonly patternsMatchPath: boolean;
  readonly defaultEnvironment: string;
  readonly automaticParameters: boolean;
  readonly ignoredClasses: readonly RegExp[];
  readonly ignoredClassLevel: Level;
  readonly queriesSkipBrokenNodes: boolean;
  readonly queriesSkipBrokenExports: boolean;
  readonly overriding: Overriding | undefined;
}

export interface Settings extends Conventions {
  readonly dialect: Dialect;
  readonly lists: "unique" | "append";
  readonly references: "both" | "braces";
  readonly jinja: boolean;
  readonly strict: boolean;
  readonly rules: Readonly<Partial<Record<Code, Level>>>;
  readonly nodePatterns: readonly NodePattern[];
}

interface SettingsFile {
  dialect: DialectName;
  classes_dir: string;
  nodes_dir: string;
  lists: Settings["lists"];
  references: Settings["references"];
  jinja: boolean;
  strict: boolean;
  rules: Record<string, Level | false>;
}

const SALTCLASS_CONVENTIONS: Conventions = {
  classesDir: "classes",
  nodesDir: "nodes",
  composeNodeNames: false,
  patterns: [],
  patternsMatchPath: false,
  defaultEnvironment: "base",
  automaticParameters: false,
  ignoredClasses: [],
  ignoredClassLevel: "warning",
  queriesSkipBrokenNodes: false,
  queriesSkipBrokenExports: false,
  overriding: undefined,
};

/** Read from the parsed map, since a plain object would move numeric patterns to the front. */
function readNodePatterns(config: ValueMap): NodePattern[] {
  const patterns = config.get("node_patterns");
  return Array.from(isMap(patterns) ? patterns : [], ([pattern, classes]) => {
    const names = isList(classes) ? classes.map(pythonStr) : [];
    return new NodePattern(keyText(pattern), names, positionsIn(config, ["node_patterns", keyText(pattern)]));
  });
}

/** Relative to the root where it is inside it, as positions are. */
function fromRoot(root: string, folder: string): string {
  const path = posix.normalize(folder).replace(/(?<=.)\/$/, "");
  return path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
}

export interface SettingsSources {
  readonly own: SourceFile | undefined;
  readonly reclass: SourceFile | undefined;
}

/** Throws a `TreeError`. */
export function readSettings(root: string, sources: SettingsSources, overrides: Overrides): Settings {
  const config = readConfigFile(sources.own);
  const own = checkConfig<SettingsFile>(config, settingsFile);
  const implied = sources.reclass === undefined && overrides.reclass === undefined ? "saltclass" : "reclass";
  const dialect = DIALECTS[overrides.dialect ?? own.dialect ?? implied];
  const conventions =
    dialect === DIALECTS.reclass
      ? reclassConventions(readConfigFile(sources.reclass), overrides.reclass ?? EMPTY_MAP)
      : SALTCLASS_CONVENTIONS;
  return {
    ...conventions,
    dialect,
    classesDir: fromRoot(root, overrides.classesDir ?? own.classes_dir ?? conventions.classesDir),
    nodesDir: fromRoot(root, overrides.nodesDir ?? own.nodes_dir ?? conventions.nodesDir),
    lists: own.lists ?? dialect.defaults.lists,
    references: own.references ?? "both",
    jinja: own.jinja ?? dialect.defaults.jinja,
    strict: overrides.strict ?? own.strict ?? false,
    rules: Object.fromEntries(Object.entries(own.rules ?? {}).map(([code, level]) => [code, level || "off"])),
    nodePatterns: readNodePatterns(config),
  };
}
