import { posix } from "node:path";
import type { Levels, Strictness } from "../base/diagnostics/findings.js";
import { startOf } from "../base/diagnostics/source.js";
import { fault } from "../base/diagnostics/tree-error.js";
import type { ValueMap } from "../base/values/value.js";
import type { NodePattern } from "./node-patterns.js";

export const SETTINGS_FILE = "pillarclass.yml";

/** The master's options that shape a highstate. `pillarclass.yml` takes them in every dialect, under Salt's names. */
export const STATE_OPTIONS: readonly string[] = [
  "state_top",
  "state_top_saltenv",
  "top_file_merging_strategy",
  "default_top",
  "env_order",
  "state_auto_order",
  "master_tops_first",
  "nodegroups",
  "renderer",
  "jinja_env",
  "jinja_sls_env",
  "allow_undefined",
  "jinja_trim_blocks",
  "jinja_lstrip_blocks",
  "renderer_blacklist",
  "renderer_whitelist",
];

/** What a flag, a library call or a Salt stanza says in place of the settings file. */
export interface Overrides {
  readonly strict?: boolean | undefined;
  readonly dialect?: string | undefined;
  readonly classesDir?: string | undefined;
  readonly nodesDir?: string | undefined;
  /** The requested environment, which a node that names none gets its states in. */
  readonly environment?: string | undefined;
  /** True where the tree is a commit, so that a setting cannot name a folder on the disk. */
  readonly confined?: boolean | undefined;
  /** The folder of a plain pillar that stands in for Salt's own: absolute, or from the root. */
  readonly hostPillar?: string | undefined;
  /** The options of a `reclass` stanza. */
  readonly reclass?: ValueMap | undefined;
  /** The master's options that shape a pillar or a highstate, under Salt's names. */
  readonly master?: ValueMap | undefined;
  readonly allowUnknown?: boolean | undefined;
  /** Absolute folders that replace the setting `file_roots`. They serve every environment. */
  readonly states?: readonly string[] | undefined;
}

/** The settings that mean the same in every dialect. */
export interface CommonSettings {
  readonly strict: boolean;
  readonly rules: Levels;
  /** Whether `check` accepts a node that it could check only in part. */
  readonly allowUnknown: boolean;
  /** Each environment's folders of states, from the root. It is empty where the states are not known. */
  readonly fileRoots: ReadonlyMap<string, readonly string[]>;
  /** The options of the real master, or of a recorded one. */
  readonly master: ValueMap | undefined;
  /** Where to read `STATE_OPTIONS`: `pillarclass.yml` with its positions, and then the master's options. */
  readonly stateOptions: ValueMap;
  /** Key paths, with `*`, whose values no two nodes may share. */
  readonly unique: readonly string[];
  readonly nodePatterns: readonly NodePattern[];
  /** Folders that the site does not own, from the root. */
  readonly vendored: readonly string[];
  /** Key paths, with `*`, whose values reports hide or show whatever their names suggest. */
  readonly hide: readonly string[];
  readonly show: readonly string[];
  /** The file that stands in for Salt's functions, from the root. */
  readonly answers: string | undefined;
  /** The folder of a plain pillar that stands in for Salt's own, from the root. */
  readonly hostPillar: string | undefined;
}

/** The settings of a tree of classes, where `pillarclass.yml` or an override gives them. */
export interface ClassSettings {
  readonly classesDirs: readonly string[] | undefined;
  readonly nodesDir: string | undefined;
  readonly lists: "unique" | "append" | "replace" | undefined;
  readonly listKeys: readonly { readonly path: readonly string[]; readonly field: string }[];
  readonly references: "both" | "braces";
  readonly jinja: boolean | undefined;
  readonly useHostPillar: boolean;
}

/** What a dialect makes its settings from. */
export interface GivenSettings {
  /** The tree's root on disk, as messages name it. */
  readonly root: string;
  /** The folder that holds the settings: `.`, unless this tree is another's `host_pillar`. */
  readonly base: string;
  readonly common: CommonSettings;
  readonly classes: ClassSettings;
  /** `pillarclass.yml`, with its positions. */
  readonly config: ValueMap;
  /** The dialect's `configFile`; empty if there is none. */
  readonly ownConfig: ValueMap;
  readonly overrides: Overrides;
}

/** The key that a dialect puts before a node's pillars. */
export interface Metadata {
  readonly key: string;
  /** What it calls the states. */
  readonly statesKey: string;
  readonly order: readonly ("states" | "classes" | "environment" | "nodename")[];
}

export interface Settings extends CommonSettings, Strictness {
  readonly dialect: string;
  readonly defaultEnvironment: string;
  readonly metadata: Metadata | undefined;
}

/** A setting's path as `Files` takes it: relative to the root where it is inside it, as positions are. */
export function pathFromRoot(
  { root, base, overrides }: Pick<GivenSettings, "root" | "base" | "overrides">,
  written: string,
): string {
  const isAbsolute = written.startsWith("/");
  if (isAbsolute && overrides.confined) {
    throw fault("invalid-config", "a tree that is served from git cannot name an absolute path", [
      startOf(SETTINGS_FILE),
    ]);
  }
  const path = posix.join(isAbsolute ? "/" : base, written).replace(/(?<=.)\/$/, "");
  if (path === root) return ".";
  return path.startsWith(`${root}/`) ? path.slice(root.length + 1) : path;
}
