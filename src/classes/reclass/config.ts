import { createRequire } from "node:module";
import { posix } from "node:path";
import type { Position } from "../../base/diagnostics/diagnostic.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import type { ValueMap } from "../../base/values/value.js";
import { checkConfig, positionsIn } from "../../model/config-file.js";
import { NodePattern, settingRegex } from "../../model/node-patterns.js";
import { reclassConfigFile } from "../../model/validators.generated.js";

/** The options that change a value, under reclass's own names. */
export interface ReclassOptions {
  readonly inventory_base_uri?: string;
  readonly nodes_uri?: string;
  readonly classes_uri?: string;
  readonly compose_node_name?: boolean;
  readonly class_mappings?: readonly string[];
  readonly class_mappings_match_path?: boolean;
  readonly default_environment?: string;
  readonly automatic_parameters?: boolean;
  readonly propagate_pillar_data_to_reclass?: boolean;
  readonly strict_constant_parameters?: boolean;
  readonly ignore_overwritten_missing_references?: boolean;
  readonly ignore_class_notfound?: boolean;
  readonly ignore_class_notfound_regexp?: string | readonly string[];
  readonly ignore_class_notfound_warning?: boolean;
  readonly allow_scalar_over_dict?: boolean;
  readonly allow_scalar_over_list?: boolean;
  readonly allow_list_over_scalar?: boolean;
  readonly allow_dict_over_scalar?: boolean;
  readonly allow_none_override?: boolean;
  readonly inventory_ignore_failed_node?: boolean;
  readonly inventory_ignore_failed_render?: boolean;
}

interface InventoryFolders {
  readonly classesDir: string;
  readonly nodesDir: string;
}

export interface ReclassConfig extends InventoryFolders {
  readonly options: ReclassOptions;
  /** These add classes to the nodes that exist, and make no others. */
  readonly mappings: readonly NodePattern[];
  /** The classes that may be missing. */
  readonly ignoredClasses: readonly RegExp[];
}

const SHELL_WORD = /(?:\\.|'[^']*'|"[^"]*"|\S)+/gs;
const SHELL_QUOTING = /\\(.)|'([^']*)'|"([^"]*)"/gs;

function unquoted(word: string): string {
  return word.replace(
    SHELL_QUOTING,
    (_, escaped?: string, single?: string, double: string = ""): string =>
      escaped ?? single ?? double.replace(/\\([\\"])/g, "$1"),
  );
}

/** Splits a mapping as reclass does: like a shell, with `/` as one more quote when the line starts with it. */
function readMapping(line: string, positions: readonly Position[]): NodePattern {
  const regex = /^\/((?:\\.|[^\\/])*)\//s.exec(line);
  if (line.startsWith("/") && regex === null) {
    throw fault("invalid-config", 'a pattern in "class_mappings" has no closing slash', positions);
  }
  const words = (line.slice(regex?.[0].length).match(SHELL_WORD) ?? []).map(unquoted);
  const pattern = regex === null ? (words.shift() ?? "") : `/${regex[1]?.replace(/\\([\\/])/g, "$1")}/`;
  return new NodePattern(pattern, words, positions);
}

function homeFolder(): string {
  const os: typeof import("node:os") = createRequire(import.meta.url)("node:os");
  return os.homedir();
}

function pathOf(uri: string): string {
  return uri.replace(/^yaml_fs:\/\//, "").replace(/^~(?=\/|$)/, homeFolder);
}

/** Whether the root has a folder at a relative path. */
export type HasFolder = (path: string) => boolean;

function foldersOf(options: ReclassOptions, base: string): InventoryFolders {
  const folder = (uri: string): string => (pathOf(uri).startsWith("/") ? pathOf(uri) : posix.join(base, pathOf(uri)));
  return { classesDir: folder(options.classes_uri ?? "classes"), nodesDir: folder(options.nodes_uri ?? "nodes") };
}

/**
 * A checkout's own settings often name the place where it is deployed, such as `/srv/site/inventory`. To read that place
 * would be to judge another tree. So where the root holds the inventory itself, or in `inventory` or `site/inventory`,
 * that is the one that is read.
 */
function inRoot(base: string, deployed: InventoryFolders, hasFolder: HasFolder): InventoryFolders | undefined {
  const parts = base.split("/").filter((part) => part !== "");
  for (let length = 0; length <= parts.length; length++) {
    const moved = (folder: string): string => {
      const inner = posix.relative(base, folder);
      return inner.startsWith("..") ? folder : posix.join(...parts.slice(parts.length - length), inner);
    };
    const folders = { classesDir: moved(deployed.classesDir), nodesDir: moved(deployed.nodesDir) };
    if (Object.values(folders).some((folder) => !folder.startsWith("/") && hasFolder(folder))) return folders;
  }
  return undefined;
}

/** What `reclass-config.yml` asks for, with the options of a Salt stanza laid over it. Throws a `TreeError`. */
export function readReclassConfig(file: ValueMap, stanza: ValueMap, hasFolder: HasFolder): ReclassConfig {
  const options: ReclassOptions = {
    ...checkConfig<ReclassOptions>(file, reclassConfigFile),
    ...checkConfig<ReclassOptions>(stanza, reclassConfigFile),
  };
  const where = (key: string, index: number): Position[] =>
    stanza.has(key) ? [] : positionsIn(file, [key, `${index}`]);
  const base = pathOf(options.inventory_base_uri ?? ".");
  const folders = foldersOf(options, base);
  const mayBeElsewhere = base.startsWith("/") && !stanza.has("inventory_base_uri");
  const ignored = options.ignore_class_notfound ? [options.ignore_class_notfound_regexp ?? ".*"].flat() : [];
  return {
    options,
    ...((mayBeElsewhere ? inRoot(base, folders, hasFolder) : undefined) ?? folders),
    mappings: (options.class_mappings ?? []).map((line, index) => readMapping(line, where("class_mappings", index))),
    ignoredClasses: ignored.map((pattern, index) =>
      settingRegex(`^(?:${pattern})`, where("ignore_class_notfound_regexp", index)),
    ),
  };
}
