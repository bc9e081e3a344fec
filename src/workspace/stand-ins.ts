import type { Cache } from "../base/caches.js";
import { type SourceFile, startOf } from "../base/diagnostics/source.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { type Overrides, pathFromRoot, SETTINGS_FILE, type Settings } from "../model/settings.js";
import type { Tree } from "../model/tree.js";
import type { FileCache } from "../sources/file-cache.js";
import { Answers } from "../template/salt/answers.js";
import { TreeReader } from "./tree-reader.js";

/** What the settings put in the place of Salt, for a caller that has none. Each method throws a `TreeError`. */
export class StandIns {
  private readonly parsed: Cache<SourceFile, Answers>;
  private host: { readonly folder: string; readonly reader: TreeReader } | undefined;

  constructor(
    private readonly cache: FileCache,
    private readonly overrides: Overrides,
  ) {
    this.parsed = cache.caches.shared("answers");
  }

  /** What Salt's functions return. */
  answers({ answers: path }: Settings): Answers | undefined {
    if (path === undefined) return undefined;
    const source = this.cache.read(path);
    if (source === undefined) {
      throw fault("invalid-config", `the setting "answers" names ${path}, which is no file`, [startOf(SETTINGS_FILE)]);
    }
    return this.parsed.get(source) ?? this.parsed.set(source, new Answers(source), 20 * source.text.length);
  }

  /** The plain pillar that Salt would compile before it calls us. */
  hostTree(settings: Settings): Tree | undefined {
    const { cache, overrides } = this;
    const named =
      overrides.hostPillar && pathFromRoot({ root: cache.files.root, base: ".", overrides }, overrides.hostPillar);
    const folder = named ?? settings.hostPillar;
    if (folder === undefined) return undefined;
    if (this.host?.folder !== folder) {
      const { environment, confined } = overrides;
      this.host = { folder, reader: new TreeReader(cache, { dialect: "pillar", environment, confined }, folder) };
    }
    return this.host.reader.current();
  }
}
