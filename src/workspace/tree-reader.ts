import { posix } from "node:path";
import { type SourceFile, startOf } from "../base/diagnostics/source.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import type { ValueMap } from "../base/values/value.js";
import { positionsIn, readConfigFile } from "../model/config-file.js";
import { type Overrides, pathFromRoot, SETTINGS_FILE, STATE_OPTIONS } from "../model/settings.js";
import type { Dialect, Tree } from "../model/tree.js";
import type { FileCache } from "../sources/file-cache.js";
import { danglingLink } from "../sources/text.js";
import { EMPTY_LISTING, type Listing } from "../sources/watched.js";
import { type AnyTree, DIALECTS } from "./dialects.js";
import { type Recording, readRecording } from "./recording.js";
import { readSettings } from "./settings.js";

/** A tree under one state of its settings. */
export interface OpenTree {
  readonly dialect: Dialect<AnyTree>;
  /** Those of the settings files, which are all that the tree was made from. */
  readonly texts: readonly (string | undefined)[];
  readonly config: ValueMap;
  readonly tree: AnyTree;
  readonly recording: Recording | undefined;
  /** Whether the tree is a revision that has no `pillarclass.yml`, and took the working tree's. */
  readonly borrowsSettings: boolean;
}

/** Gives the tree as it is now, and keeps the one it gave for as long as the settings stay the same. */
export class TreeReader {
  private readonly dialects: readonly Dialect<AnyTree>[] = Object.values(DIALECTS);
  private readonly configFiles: readonly string[] = [
    SETTINGS_FILE,
    ...this.dialects.flatMap(({ configFile }) => configFile ?? []),
  ];
  private last: OpenTree | undefined;
  private host: { readonly folder: string; readonly reader: TreeReader } | undefined;

  /**
   * `disk` holds the working tree's files, which are `cache`'s own unless the tree is a revision. `recorded` replaces the
   * setting of that name, and `base` is the folder that holds the settings.
   */
  constructor(
    private readonly cache: FileCache,
    private readonly disk: FileCache,
    private readonly overrides: Overrides,
    private readonly recorded: string | undefined,
    private readonly base: string = ".",
  ) {}

  /** The folders that the tree last lay in. */
  get folders(): readonly string[] {
    return this.last?.tree.folders ?? [];
  }

  /** Throws a `TreeError`. */
  current(): OpenTree {
    const state = this.cache.folder(this.base).current();
    // A root that can be entered and not listed is still a tree, if its settings can be read.
    const own = this.configFiles.map((name) => this.readConfig(name, state instanceof TreeError ? undefined : state));
    const listed = state instanceof TreeError || state === undefined ? this.listingOf(own) : state;
    const borrowed = own[0] === undefined ? this.settingsToBorrow(listed) : undefined;
    const sources = borrowed === undefined ? own : [borrowed, ...own.slice(1)];
    const texts = sources.map((source) => source?.text);
    const known = this.last?.texts.every((text, index) => text === texts[index]) ? this.last : undefined;
    const config = known?.config ?? readConfigFile(sources[0]);
    const dialect = this.dialectOf(config, listed);
    const recording = this.recordingFor(config);
    let tree = known?.dialect === dialect && known.recording === recording ? known.tree : undefined;
    if (tree === undefined) {
      this.refuseForeignSettings(dialect, config);
      const ownConfig = readConfigFile(sources[this.configFiles.indexOf(dialect.configFile ?? "")]);
      const overrides = { ...this.overrides, master: this.overrides.master ?? recording?.master };
      const origin = { root: this.cache.files.root, base: this.base, overrides };
      tree = dialect.open(readSettings(dialect, config, ownConfig, origin), this.cache);
    }
    this.last = { dialect, texts, config, tree, recording, borrowsSettings: borrowed !== undefined };
    tree.requireFolders();
    return this.last;
  }

  /** The folder of the plain pillar that stands in for Salt's own, from the root. */
  hostFolder({ settings }: Tree): string | undefined {
    const { cache, overrides } = this;
    if (overrides.hostPillar === undefined) return settings.hostPillar;
    return pathFromRoot({ root: cache.files.root, base: ".", overrides }, overrides.hostPillar);
  }

  /** The plain pillar that Salt would compile before it calls us. Throws a `TreeError`. */
  hostTree({ tree, recording }: OpenTree): OpenTree | undefined {
    const folder = this.hostFolder(tree);
    if (folder === undefined) return undefined;
    const { environment, confined, master = recording?.master } = this.overrides;
    if (this.host?.folder !== folder || this.host.reader.overrides.master !== master) {
      const overrides = { dialect: "pillar", environment, confined, master };
      this.host = { folder, reader: new TreeReader(this.cache, this.disk, overrides, undefined, folder) };
    }
    return this.host.reader.current();
  }

  /**
   * A plain pillar's settings only describe the master, which was the same before anyone wrote them down. So a revision
   * that has none takes the working tree's.
   */
  private settingsToBorrow(root: Listing): SourceFile | undefined {
    if (this.cache.files.revision === undefined || this.overrides.confined || this.overrides.reclass) return undefined;
    const source = this.disk.read(posix.join(this.base, SETTINGS_FILE));
    return source && this.dialectOf(readConfigFile(source), root) === DIALECTS.pillar ? source : undefined;
  }

  /**
   * A recording describes the site as it is now, and often stays out of git, so a revision reads it from the disk too.
   * A caller that has the real master's options needs none.
   */
  private recordingFor(config: ValueMap): Recording | undefined {
    const written = this.recorded ?? config.get("recorded");
    if (typeof written !== "string" || this.overrides.master !== undefined || this.overrides.confined) return undefined;
    const folder = pathFromRoot({ root: this.cache.files.root, base: this.base, overrides: this.overrides }, written);
    const namedAt = this.recorded === undefined ? positionsIn(config, ["recorded"]) : [];
    return readRecording([this.disk.files, this.cache.files], folder, namedAt, this.last?.recording);
  }

  private listingOf(sources: readonly (SourceFile | undefined)[]): Listing {
    return { ...EMPTY_LISTING, files: new Set(this.configFiles.filter((_, index) => sources[index] !== undefined)) };
  }

  private dialectOf(config: ValueMap, root: Listing): Dialect<AnyTree> {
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
  private refuseForeignSettings(dialect: Dialect<AnyTree>, config: ValueMap): void {
    const isForeign = (name: string): boolean => config.has(name) && !STATE_OPTIONS.includes(name);
    for (const other of this.dialects) {
      const key = other === dialect ? undefined : other.settingKeys?.find(isForeign);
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
