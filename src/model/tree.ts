/** What a dialect must supply. Code outside a dialect may test a tree's `kind`, and never the dialect's name. */

import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { TreeError } from "../base/diagnostics/tree-error.js";
import type { ValueMap } from "../base/values/value.js";
import type { FileCache } from "../sources/file-cache.js";
import type { TreeFile } from "../sources/files.js";
import type { Listing } from "../sources/watched.js";
import type { TemplateContext } from "../template/context.js";
import type { RequestMode } from "../template/request-mode.js";
import type { FileData, Hierarchy, Name } from "./hierarchy.js";
import type { NodeContext, Resolution } from "./resolution.js";
import type { GivenSettings, Overrides, Settings } from "./settings.js";

export interface Dialect<Opened extends Tree = Tree> {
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
  open(given: GivenSettings, cache: FileCache): Opened;
}

/** A node that exists, or some classes alone. */
export interface NodeDefinition {
  /** Walks its classes. Faults go to the context's findings. */
  begin(context: NodeContext): Resolution;
}

/** The file of a class. In a plain pillar, an SLS file plays that part. */
export interface ClassFile extends TreeFile {
  readonly name: string;
  /** The folders from its root down to the file. */
  readonly folders: readonly string[];
}

/** What a search found, and the folders that it could not look into. */
export interface Search<T> {
  readonly found: readonly T[];
  readonly faults: readonly TreeError[];
}

export interface ClassFiles {
  all(): Search<ClassFile>;
  /** Every file of one root that spells the name, the preferred one first. */
  find(name: string): Search<ClassFile>;
  /** The files in later roots that `find` passes over. */
  shadowed(name: string): readonly ClassFile[];
}

/** A class file that was read by itself, with no node. */
export interface LoneFile extends FileData {
  readonly diagnostics: readonly Diagnostic[];
  /** The classes that it names, with globs spelt out. A name that holds a reference is left out. */
  readonly parents: readonly { readonly name: string; readonly via: Name; readonly globbed: boolean }[];
}

/** Notes that need the whole fleet to have been seen. */
export interface Review {
  add(hierarchy: Hierarchy): void;
  finish(): readonly Diagnostic[];
}

/** A tree under one state of its settings. It lasts from request to request, and sees every edit to its other files. */
export interface Tree {
  /** A tree of classes has a file or a pattern for each node. A plain pillar has a top file, and takes any id. */
  readonly kind: "classes" | "plain";
  readonly settings: Settings;
  readonly cache: FileCache;
  /** The folders that its files lie in, from the root. */
  readonly folders: readonly string[];
  readonly classes: ClassFiles;
  /** Throws a `TreeError`, so that a wrong root is never taken for a tree with nothing in it. */
  requireFolders(): void;
  /** Why a list of the nodes or their files may be short, such as a folder that cannot be read. */
  indexFaults(): readonly Diagnostic[];
  /** It is undefined when there is no such node. Throws a `TreeError` when that cannot be told, or there are two. */
  findNode(id: string): NodeDefinition | undefined;
  /** As for a node that has these classes and nothing else. Each must exist. */
  classesAlone(id: string, classes: readonly string[]): NodeDefinition;
  /** A fault in the file is among the diagnostics. */
  readAlone(file: ClassFile, template: TemplateContext, mode: RequestMode): LoneFile;
}
