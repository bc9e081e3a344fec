import { posix } from "node:path";
import type { Caches } from "../cache/caches.js";
import type { SourceFile } from "../diagnostics/source.js";
import { Library } from "../jinja/library/library.js";
import type { Dict, PyValue } from "../jinja/python/objects.js";
import type { CopyOnWrite } from "../jinja/runtime/copy-on-write.js";
import { LazyDict } from "../jinja/runtime/lazy-dict.js";
import type { Environment } from "../jinja/runtime/run.js";
import type { SaltCaller } from "./context.js";
import type { Inputs, Section } from "./inputs.js";
import { SALT_EXTENSION } from "./salt/extension.js";
import { SaltFunctions } from "./salt/functions.js";

const GLOBAL_NAMES = [
  "minion_id",
  "grains",
  "pillar",
  "opts",
  "salt",
  "__grains__",
  "__pillar__",
  "__opts__",
  "__salt__",
];

let library: Library | undefined;

export function treeLibrary(): Library {
  library ??= new Library(SALT_EXTENSION);
  return library;
}

/** The variables and files that one render of a tree's file can reach. */
export class TreeEnvironment implements Environment {
  readonly library: Library = treeLibrary();
  readonly globalNames: readonly string[] = GLOBAL_NAMES;
  private readonly sections: Partial<Record<Section, Dict>> = {};
  private minionId: string | undefined;

  constructor(
    private readonly file: string,
    private readonly inputs: Inputs,
    readonly copyOnWrite: CopyOnWrite,
    readonly salt: SaltCaller | undefined,
    readonly caches: Caches,
  ) {}

  global(name: string): PyValue | undefined {
    switch (name) {
      case "minion_id":
        this.minionId ??= this.inputs.minionId();
        return this.minionId;
      case "grains":
      case "__grains__":
        return this.section("grains");
      case "pillar":
      case "__pillar__":
        return this.section("pillar");
      case "opts":
      case "__opts__":
        return this.section("opts");
      case "salt":
      case "__salt__":
        return new SaltFunctions(this, "");
      default:
        return undefined;
    }
  }

  section(name: Section): Dict {
    this.sections[name] ??= new LazyDict(this.inputs.section(name), this.copyOnWrite);
    return this.sections[name];
  }

  /** SaltClass looks only beside the class or node file, even for what an included file includes, so that comes first. */
  find(name: string, from: SourceFile): SourceFile | undefined {
    if (name.includes("\0")) return undefined;
    for (const folder of [posix.dirname(this.file), posix.dirname(from.file), "."]) {
      const path = posix.join(folder, name);
      const source = /^\.\.?(?:\/|$)|\/$/.test(path) ? undefined : this.inputs.file(path);
      if (source) return source;
    }
    return undefined;
  }
}
