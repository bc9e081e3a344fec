import { fault, TreeError } from "../diagnostics/tree-error.js";
import { ClassIndex } from "../hierarchy/class-index.js";
import { Loader } from "../hierarchy/loader.js";
import { NodeIndex } from "../hierarchy/node-index.js";
import { FileCache } from "../sources/file-cache.js";
import type { Files } from "../sources/files.js";
import { danglingLink, unreadable } from "../sources/text.js";
import {
  type Overrides,
  RECLASS_CONFIG_FILE,
  readSettings,
  SETTINGS_FILE,
  type Settings,
  type SettingsSources,
} from "./settings.js";

/** A tree under one state of its settings, with all that has been read of it. */
export class Tree {
  readonly classes: ClassIndex;
  readonly loader: Loader;
  private nodeIndex: NodeIndex | undefined;

  constructor(
    readonly cache: FileCache,
    readonly settings: Settings,
  ) {
    this.classes = new ClassIndex(cache, settings.classesDir);
    this.loader = new Loader(cache, settings);
  }

  nodes(): NodeIndex {
    if (!this.nodeIndex?.stillHolds()) this.nodeIndex = new NodeIndex(this.cache, this.settings);
    return this.nodeIndex;
  }

  /** Throws a `TreeError`, so that a wrong root is never taken for a tree with nothing in it. */
  requireFolder(folder: string): void {
    const listing = this.cache.folder(folder).current();
    if (listing instanceof TreeError) throw listing;
    if (listing !== undefined) return;
    const { root } = this.cache.files;
    const reason =
      this.cache.folder(".").current() === undefined ? "there is no such folder" : `it has no folder "${folder}"`;
    throw fault("tree-not-found", `${root} is not a tree: ${reason}`, [], "a tree's root holds classes/ and nodes/");
  }
}

/** Gives the tree as it is now, and keeps the one it gave for as long as the settings stay the same. */
export class TreeReader {
  private readonly cache: FileCache;
  private last: { readonly sources: SettingsSources; readonly tree: Tree } | undefined;

  constructor(
    files: Files,
    private readonly overrides: Overrides,
  ) {
    this.cache = new FileCache(files);
  }

  /** Begins a request. Throws a `TreeError`. */
  current(): Tree {
    const { cache } = this;
    try {
      cache.begin();
    } catch (error) {
      throw unreadable(cache.files.root, error);
    }
    const sources = { own: this.readConfig(SETTINGS_FILE), reclass: this.readConfig(RECLASS_CONFIG_FILE) };
    if (
      this.last === undefined ||
      this.last.sources.own !== sources.own ||
      this.last.sources.reclass !== sources.reclass
    ) {
      this.last = { sources, tree: new Tree(cache, readSettings(cache.files.root, sources, this.overrides)) };
    }
    this.last.tree.requireFolder(this.last.tree.settings.classesDir);
    return this.last.tree;
  }

  /** Settings that are there but not read would change every value, so a near miss is an error. */
  private readConfig(name: string): SettingsSources["own"] {
    const source = this.cache.read(name);
    const root = source === undefined ? this.cache.folder(".").current() : undefined;
    if (root === undefined || root instanceof TreeError) return source;
    if (root.files.has(name)) throw danglingLink(name);
    const misnamed = name.replace(".yml", ".yaml");
    if (!root.files.has(misnamed)) return undefined;
    throw fault(
      "invalid-config",
      `${misnamed} is not read`,
      [{ file: misnamed, line: 1, column: 1 }],
      `name it ${name}`,
    );
  }
}
