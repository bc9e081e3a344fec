import { posix } from "node:path";
import { type SourceFile, startOf } from "../base/diagnostics/source.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import type { ValueMap } from "../base/values/value.js";
import { positionsIn, readConfigFile } from "../model/config-file.js";
import { type Overrides, SETTINGS_FILE } from "../model/settings.js";
import type { Dialect, Tree } from "../model/tree.js";
import type { FileCache } from "../sources/file-cache.js";
import { danglingLink } from "../sources/text.js";
import { EMPTY_LISTING, type Listing } from "../sources/watched.js";
import { DIALECTS } from "./dialects.js";
import { readSettings } from "./settings.js";

interface Opened {
  readonly dialect: Dialect;
  /** Those of the settings files, which are all that the tree was made from. */
  readonly texts: readonly (string | undefined)[];
  readonly config: ValueMap;
  readonly tree: Tree;
}

/** Gives the tree as it is now, and keeps the one it gave for as long as the settings stay the same. */
export class TreeReader {
  private readonly dialects: readonly Dialect[] = Object.values(DIALECTS);
  private readonly configFiles: readonly string[] = [
    SETTINGS_FILE,
    ...this.dialects.flatMap(({ configFile }) => configFile ?? []),
  ];
  private last: Opened | undefined;

  /** `base` is the folder that holds the settings. */
  constructor(
    private readonly cache: FileCache,
    private readonly overrides: Overrides,
    private readonly base: string = ".",
  ) {}

  /** The folders that the tree last lay in. */
  get folders(): string[] {
    const settings = this.last?.tree.settings;
    return settings === undefined ? [] : [...settings.classesDirs, settings.nodesDir ?? []].flat();
  }

  /** Throws a `TreeError`. */
  current(): Tree {
    const state = this.cache.folder(this.base).current();
    // A root that can be entered and not listed is still a tree, if its settings can be read.
    const sources = this.configFiles.map((name) =>
      this.readConfig(name, state instanceof TreeError ? undefined : state),
    );
    const listed = state instanceof TreeError || state === undefined ? this.listingOf(sources) : state;
    const texts = sources.map((source) => source?.text);
    const known = this.last?.texts.every((text, index) => text === texts[index]) ? this.last : undefined;
    const config = known?.config ?? readConfigFile(sources[0]);
    const dialect = this.dialectOf(config, listed);
    if (known?.dialect !== dialect) {
      this.refuseForeignSettings(dialect, config);
      const ownConfig = readConfigFile(sources[this.configFiles.indexOf(dialect.configFile ?? "")]);
      const place = { root: this.cache.files.root, base: this.base, overrides: this.overrides };
      const tree = dialect.open(readSettings(dialect, config, ownConfig, place), this.cache);
      this.last = { dialect, texts, config, tree };
    }
    const { tree } = this.last as Opened;
    tree.requireFolders();
    return tree;
  }

  private listingOf(sources: readonly (SourceFile | undefined)[]): Listing {
    return { ...EMPTY_LISTING, files: new Set(this.configFiles.filter((_, index) => sources[index] !== undefined)) };
  }

  private dialectOf(config: ValueMap, root: Listing): Dialect {
    const { dialects, overrides } = this;
    const named = overrides.dialect ?? config.get("dialect") ?? undefined;
    if (named === undefined)
      return dialects.findLast((each) => each.claims(root, overrides, config)) ?? DIALECTS.saltclass;
    const dialect = dialects.find(({ name }) => name === named);
    if (dialect !== undefined) return dialect;
    const message = `the setting "dialect" must be ${dialects.map(({ name }) => name).join(" or ")}`;
    throw fault("invalid-config", message, positionsIn(config, ["dialect"]));
  }

  /** The schema lists every dialect's keys, for editors. One that this dialect would ignore must not pass. */
  private refuseForeignSettings(dialect: Dialect, config: ValueMap): void {
    for (const other of this.dialects) {
      const key = other === dialect ? undefined : other.settingKeys?.find((name) => config.has(name));
      if (key === undefined) continue;
      const message = `"${key}" is a setting of the ${other.name} dialect, and this tree is ${dialect.name}`;
      throw fault("invalid-config", message, positionsIn(config, [key]));
    }
  }

  /** Settings that are there but not read would change every value, so a near miss is an error. */
  private readConfig(name: string, root: Listing | undefined): SourceFile | undefined {
    const path = posix.join(this.base, name);
    const source = this.cache.read(path);
    if (source !== undefined || root === undefined) return source;
    if (root.files.has(name)) throw danglingLink(path);
    if (!root.files.has(name.replace(/\.yml$/, ".yaml"))) return undefined;
    const misnamed = path.replace(/\.yml$/, ".yaml");
    throw fault("invalid-config", `${misnamed} is not read`, [startOf(misnamed)], `name it ${name}`);
  }
}
