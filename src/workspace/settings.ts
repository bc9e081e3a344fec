import type { Level } from "../base/diagnostics/findings.js";
import { keyText } from "../base/values/json.js";
import { splitPath } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import { EMPTY_MAP, isList, isMap, type ValueMap } from "../base/values/value.js";
import { checkConfig, positionsIn } from "../model/config-file.js";
import { NodePattern } from "../model/node-patterns.js";
import {
  type ClassSettings,
  type CommonSettings,
  type GivenSettings,
  type Overrides,
  pathFromRoot,
  STATE_OPTIONS,
} from "../model/settings.js";
import type { Dialect } from "../model/tree.js";
import { settingsFile } from "../model/validators.generated.js";
import { ENVIRONMENT_MARK } from "../sources/environment-mark.js";
import { placesOf, setPlaces } from "../yaml/places.js";

/** `pillarclass.yml`, as schemas/settings.schema.json describes it. */
interface SettingsFile {
  readonly classes_dir?: string | readonly string[];
  readonly nodes_dir?: string;
  readonly vendored?: readonly string[];
  readonly lists?: ClassSettings["lists"];
  readonly list_keys?: Readonly<Record<string, string>>;
  readonly references?: ClassSettings["references"];
  readonly jinja?: boolean;
  readonly strict?: boolean;
  /** YAML reads a bare `off` as false. */
  readonly rules?: Readonly<Record<string, Level | false>>;
  readonly allow_unknown?: boolean;
  readonly file_roots?: Readonly<Record<string, readonly string[]>>;
  readonly unique?: readonly string[];
  readonly answers?: string;
  readonly host_pillar?: string;
  readonly use_host_pillar?: boolean;
  readonly hide?: readonly string[];
  readonly show?: readonly string[];
}

type SettingsOrigin = Pick<GivenSettings, "root" | "base" | "overrides">;

/** Read from the parsed map, since a plain object would move numeric patterns to the front. */
function readNodePatterns(config: ValueMap): NodePattern[] {
  const patterns = config.get("node_patterns");
  return Array.from(isMap(patterns) ? patterns : [], ([key, classes]) => {
    const pattern = keyText(key);
    const names = isList(classes) ? classes.map(pythonStr) : [];
    return new NodePattern(pattern, names, positionsIn(config, ["node_patterns", pattern]));
  });
}

function stateOptionsOf(config: ValueMap, master: ValueMap = EMPTY_MAP): ValueMap {
  const lacking = [...master].filter(([name]) => STATE_OPTIONS.includes(String(name)) && !config.has(name));
  if (lacking.length === 0) return config;
  // The file's own keys come first, so that its positions still fit them.
  const options = new Map([...config, ...lacking]);
  const places = placesOf(config);
  if (places !== undefined) setPlaces(options, places);
  return options;
}

function commonSettings(file: SettingsFile, config: ValueMap, origin: SettingsOrigin): CommonSettings {
  const path = (written: string): string => pathFromRoot(origin, written);
  const { allowUnknown, states = [] } = origin.overrides;
  const base = states.some((folder) => folder.includes(ENVIRONMENT_MARK)) ? {} : { base: states };
  const fileRoots = states.length > 0 ? { ...base, [ENVIRONMENT_MARK]: states } : (file.file_roots ?? {});
  return {
    allowUnknown: allowUnknown ?? file.allow_unknown ?? false,
    fileRoots: new Map(Object.entries(fileRoots).map(([name, folders]) => [name, folders.map(path)])),
    master: origin.overrides.master,
    stateOptions: stateOptionsOf(config, origin.overrides.master),
    unique: file.unique ?? [],
    strict: origin.overrides.strict ?? file.strict ?? false,
    rules: Object.fromEntries(Object.entries(file.rules ?? {}).map(([code, level]) => [code, level || "off"])),
    nodePatterns: readNodePatterns(config),
    vendored: (file.vendored ?? []).map(path),
    hide: file.hide ?? [],
    show: file.show ?? [],
    answers: file.answers && path(file.answers),
    hostPillar: file.host_pillar && path(file.host_pillar),
  };
}

function classSettings(file: SettingsFile, overrides: Overrides): ClassSettings {
  const classesDirs = overrides.classesDir ?? file.classes_dir;
  return {
    classesDirs: classesDirs === undefined ? undefined : [classesDirs].flat(),
    nodesDir: overrides.nodesDir ?? file.nodes_dir,
    lists: file.lists,
    listKeys: Object.entries(file.list_keys ?? {}).map(([path, field]) => ({ path: splitPath(path), field })),
    references: file.references ?? "both",
    jinja: file.jinja,
    useHostPillar: file.use_host_pillar ?? false,
  };
}

/** Checks `pillarclass.yml`, less the keys that the dialect checks itself. Throws a `TreeError`. */
export function readSettings(
  dialect: Dialect,
  config: ValueMap,
  ownConfig: ValueMap,
  origin: SettingsOrigin,
): GivenSettings {
  const file = checkConfig<SettingsFile>(config, settingsFile, dialect.settingKeys);
  const common = commonSettings(file, config, origin);
  return { ...origin, common, classes: classSettings(file, origin.overrides), config, ownConfig };
}
