/** What a dialect must supply. The engine never tests a dialect's name. */

import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { Level } from "../base/diagnostics/findings.js";
import type { ValueMap } from "../base/values/value.js";
import type { Document } from "../classes/document/document.js";
import type { ClassIndex } from "../classes/walk/class-index.js";
import type { ClassNaming } from "../classes/walk/class-name.js";
import type { Hierarchy } from "../classes/walk/hierarchy.js";
import type { LoadContext } from "../classes/walk/loader.js";
import type { Nodes } from "../classes/walk/node-index.js";
import type { FileCache } from "../sources/file-cache.js";
import type { TreeFile } from "../sources/files.js";
import type { Listing } from "../sources/watched.js";
import type { NodeContext, Resolution } from "./resolution.js";
import type { GivenSettings, Overrides, Settings } from "./settings.js";

export interface Dialect {
  readonly name: string;
  /** A settings file of its own in the root, beside `pillarclass.yml`. */
  readonly configFile?: string;
  /** The keys of `pillarclass.yml` that only this dialect has, and that it checks itself. */
  readonly settingKeys?: readonly string[];
  /** The files that mark a folder as a root, for a command that looks for one. */
  readonly marks: readonly string[];
  /** Whether a root is of this dialect, where nothing names one. `config` is its `pillarclass.yml`. */
  claims(root: Listing, overrides: Overrides, config: ValueMap): boolean;
  /** Reads its settings, and no other file yet. Throws a `TreeError`. */
  open(given: GivenSettings, cache: FileCache): Tree;
}

/** A node that exists, or some classes alone. */
export interface NodeDefinition {
  /** Walks its classes. Faults go to the context's findings. */
  begin(context: NodeContext): Resolution;
}

/** Notes that need the whole fleet to have been seen. */
export interface Review {
  add(hierarchy: Hierarchy): void;
  finish(): readonly Diagnostic[];
}

/** A tree under one state of its settings. It lasts from request to request, and sees every edit to its other files. */
export interface Tree {
  readonly settings: Settings;
  readonly cache: FileCache;
  readonly classes: ClassIndex;
  readonly naming: ClassNaming;
  /** Throws a `TreeError`, so that a wrong root is never taken for a tree with nothing in it. */
  requireFolders(): void;
  /** The nodes that have a file. */
  nodes(): Nodes;
  /** Why `nodes` may be short: a folder that cannot be read, or no nodes folder at all. */
  indexFaults(): readonly Diagnostic[];
  /** Undefined when there is no such node. Throws a `TreeError` when that cannot be told, or there are two. */
  findNode(id: string): NodeDefinition | undefined;
  /** As for a node that has these classes and nothing else. Each must exist. */
  classesAlone(id: string, classes: readonly string[]): NodeDefinition;
  /** One file by itself. A fault in it is among the document's diagnostics. */
  load(file: TreeFile, context: LoadContext): Document;
  /** What a missing class counts as, if not the dialect's usual level. */
  missingClassLevel(name: string): Level | undefined;
  /** For `check`. */
  startReview?(): Review;
}
