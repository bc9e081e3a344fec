import type { Levels } from "../../base/diagnostics/findings.js";
import { isGlob } from "../../base/values/glob.js";
import { type Metadata, pathFromRoot } from "../../model/settings.js";
import type { Dialect } from "../../model/tree.js";
import { ClassTree } from "../resolve/class-tree.js";
import { canonicalName } from "../walk/class-index.js";
import { type ClassNaming, splitRelative } from "../walk/class-name.js";
import type { WalkRules } from "../walk/class-walk.js";
import { saltclassMerging, saltclassSyntax } from "./rules.js";

const METADATA: Metadata = {
  key: "__saltclass__",
  statesKey: "states",
  order: ["states", "classes", "environment", "nodename"],
};

/** SaltClass lets these pass. Each would give a minion something that its author did not write. */
const LEVELS: Levels = {
  "class-not-found": "error",
  "ambiguous-class": "error",
  "class-name-changed": "error",
  "empty-glob": "error",
  "unknown-key": "error",
  "undefined-variable": "error",
  "unresolved-reference": "error",
  "reference-in-key": "error",
  "invalid-query": "error",
  "unindented-text": "error",
};

/** A class may be named by a glob, as `a/b`, as `a.init`, or from the folder of the file that names it. */
const NAMING: ClassNaming = {
  absolute(written, from) {
    if (!written.startsWith(".")) return written;
    const { climb, rest } = splitRelative(written);
    const folders = from?.folders ?? [];
    if (climb > folders.length) return undefined;
    const base = folders.slice(0, folders.length - climb);
    return rest === "" ? canonicalName([...base, "init"].join(".")) : [...base, rest].join(".");
  },
  glob: (absolute) => (isGlob(absolute) ? absolute.replaceAll("/", ".") : undefined),
  canonical: canonicalName,
};

const WALK: WalkRules = {
  naming: NAMING,
  classList: "merged",
  classNameWinner: "node",
  missingClassLevel: () => undefined,
  builtInLayers: () => [],
};

/** The language of Salt's SaltClass. */
export const SALTCLASS: Dialect<ClassTree> = {
  name: "saltclass",
  marks: [],
  claims: ({ folders }) => folders.has("classes"),
  open(given, cache) {
    const { classes, common, overrides } = given;
    const settings = {
      ...common,
      dialect: this.name,
      levels: LEVELS,
      classesDirs: (classes.classesDirs ?? ["classes"]).map((folder) => pathFromRoot(given, folder)),
      nodesDir: pathFromRoot(given, classes.nodesDir ?? "nodes"),
      jinja: classes.jinja ?? true,
      defaultEnvironment: overrides.environment ?? "base",
      metadata: METADATA,
    };
    return new ClassTree(cache, settings, {
      syntax: saltclassSyntax(classes),
      walk: WALK,
      merging: saltclassMerging(classes),
      nodeNaming: (_folders, stem) => stem,
      requiresNodesDir: classes.nodesDir !== undefined,
      mappedClasses: () => [],
      environmentFrom: "last",
      queries: { skipsBrokenNodes: false, skipsBrokenExports: false, refusesSlips: true },
      useHostPillar: classes.useHostPillar,
    });
  },
};
