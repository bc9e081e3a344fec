import type { Levels } from "../../base/diagnostics/findings.js";
import { EMPTY_MAP } from "../../base/values/value.js";
import { type Metadata, pathFromRoot } from "../../model/settings.js";
import type { Dialect } from "../../model/tree.js";
import { ClassTree } from "../resolve/class-tree.js";
import { type ClassNaming, splitRelative } from "../walk/class-name.js";
import type { WalkRules } from "../walk/class-walk.js";
import { automaticParameters, propagatedPillar } from "./built-in-layers.js";
import { type ReclassConfig, readReclassConfig } from "./config.js";
import { RECLASS_SYNTAX, reclassMerging } from "./rules.js";

const CONFIG_FILE = "reclass-config.yml";

const METADATA: Metadata = {
  key: "__reclass__",
  statesKey: "applications",
  order: ["nodename", "states", "classes", "environment"],
};

const LEVELS: Levels = {
  "class-not-found": "error",
  "unresolved-reference": "error",
  "ambiguous-class": "error",
  "class-cycle": "error",
};

/** A relative name starts from the class's name less its last part, which in an init file is the folder above. */
const NAMING: ClassNaming = {
  absolute(written, from) {
    if (!written.startsWith(".")) return written;
    const { climb, rest } = splitRelative(written);
    const folders = from?.name.split(".").slice(0, -1) ?? [];
    return [...folders.slice(0, Math.max(0, folders.length - climb)), rest].join(".");
  },
  glob: () => undefined,
  canonical: (absolute) => absolute,
};

/** With `compose_node_name`, an id starts with the node's folders, unless the first starts with `_`. */
function composedId(folders: readonly string[], stem: string): string {
  return folders[0]?.startsWith("_") ? stem : [...folders, stem].join(".");
}

function walkRules({ options, ignoredClasses }: ReclassConfig, defaultEnvironment: string): WalkRules {
  const ignoredLevel = options.ignore_class_notfound_warning === false ? "off" : "warning";
  return {
    naming: NAMING,
    classList: "written",
    classNameWinner: "classes",
    missingClassLevel: (name) => (ignoredClasses.some((pattern) => pattern.test(name)) ? ignoredLevel : undefined),
    builtInLayers(id, node, { pillar }) {
      const layers = options.propagate_pillar_data_to_reclass ? [propagatedPillar(pillar)] : [];
      if (options.automatic_parameters === false) return layers;
      const environment = node.environment?.written ?? defaultEnvironment;
      return [...layers, automaticParameters(id, environment, options.compose_node_name ?? false)];
    },
  };
}

/** The language of reclass and reclass-rs. */
export const RECLASS: Dialect<ClassTree> = {
  name: "reclass",
  configFile: CONFIG_FILE,
  marks: [CONFIG_FILE],
  claims: ({ files }, overrides) => files.has(CONFIG_FILE) || overrides.reclass !== undefined,
  open(given, cache) {
    const { classes, common, overrides } = given;
    const hasFolder = (path: string): boolean => cache.folder(pathFromRoot(given, path)).current() !== undefined;
    const config = readReclassConfig(given.ownConfig, overrides.reclass ?? EMPTY_MAP, hasFolder);
    const { options, mappings } = config;
    const settings = {
      ...common,
      dialect: this.name,
      levels: LEVELS,
      classesDirs: (classes.classesDirs ?? [config.classesDir]).map((folder) => pathFromRoot(given, folder)),
      nodesDir: pathFromRoot(given, classes.nodesDir ?? config.nodesDir),
      jinja: classes.jinja ?? false,
      defaultEnvironment: overrides.environment ?? options.default_environment ?? "base",
      metadata: METADATA,
    };
    return new ClassTree(cache, settings, {
      syntax: RECLASS_SYNTAX,
      walk: walkRules(config, settings.defaultEnvironment),
      merging: reclassMerging(classes, options),
      nodeNaming: options.compose_node_name ? composedId : (_folders, stem) => stem,
      requiresNodesDir: (classes.nodesDir ?? options.nodes_uri) !== undefined,
      mappedClasses: (id, { stem }) =>
        mappings.flatMap((mapping) => mapping.classesFor(options.class_mappings_match_path ? stem : id) ?? []),
      environmentFrom: "node",
      queries: {
        skipsBrokenNodes: options.inventory_ignore_failed_node ?? false,
        skipsBrokenExports: options.inventory_ignore_failed_render ?? false,
        refusesSlips: false,
      },
      useHostPillar: classes.useHostPillar,
    });
  },
};
