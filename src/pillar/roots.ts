import { posix } from "node:path";
import type { Cache } from "../base/caches.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { fault } from "../base/diagnostics/tree-error.js";
import type { Lookup } from "../base/values/lookup.js";
import type { ValueMap } from "../base/values/value.js";
import { ENVIRONMENT_MARK, inEnvironment } from "../sources/environment-mark.js";
import type { Dependencies, FileCache } from "../sources/file-cache.js";
import { Environment, expandRoots, type ListedSls } from "./environment.js";
import type { PillarSettings } from "./settings.js";

/** The environments, as they are for one request's `pillarenv` and `saltenv`. */
export interface Environments {
  readonly pillarenv: string | undefined;
  readonly saltenv: string | undefined;
  /** `base` is always there and always first, with no folders if `pillar_roots` lacks it. */
  readonly byName: ReadonlyMap<string, Environment>;
  /** The environments that the pillarenv leaves in. */
  readonly inUse: readonly Environment[];
  /** The environments whose top files are read. */
  readonly withTops: readonly Environment[];
  /** The one whose SLS files go by their bare names in reports. The others' are `dev:a.b`. */
  readonly main: string;
  /** The folders that the globs among the roots were matched in. */
  readonly globbed: readonly Dependencies[];
}

/** A `pillarenv` leaves every other environment out. */
export function isInUse({ pillarenv }: Pick<Environments, "pillarenv">, environment: string): boolean {
  return pillarenv === undefined || environment === pillarenv;
}

export function qualifiedName({ main }: Environments, environment: string, sls: string): string {
  return environment === main ? sls : `${environment}:${sls}`;
}

/** The minion chooses an environment's name, and it may become part of a path. */
const SAFE_NAME = /^(?!\.)[^/\\\0*?[]+$/;

function nameIn(opts: Lookup, key: string): string | undefined {
  const name = opts.get(key);
  return typeof name === "string" && name !== "" ? name : undefined;
}

/** A tree's `pillar_roots`. */
export class Roots {
  private readonly chosen: Cache<string, Environments>;

  /** `requested` is the environment that a command or a stanza has named for the whole tree. */
  constructor(
    private readonly cache: FileCache,
    private readonly settings: PillarSettings,
    private readonly requested: string | undefined,
  ) {
    this.chosen = cache.caches.create("pillar environments");
  }

  /** `opts` are those of a minion's request, whose `pillarenv` beats the setting. Throws a `TreeError`. */
  environments(opts?: Lookup): Environments {
    const { settings, requested } = this;
    // A tree that names no roots is `base`, whichever branch or folder it is.
    const asked = (key: string): string | undefined => {
      if (!settings.options.isWritten("pillar_roots")) return undefined;
      return opts === undefined ? requested : nameIn(opts, key);
    };
    const pillarenv = asked("pillarenv") ?? settings.pillarenv;
    const saltenv = asked("saltenv");
    const key = `${pillarenv ?? ""}\0${saltenv ?? ""}`;
    let chosen = this.chosen.get(key);
    if (!chosen?.globbed.every((each) => each.stillHold())) {
      chosen = this.chosen.set(key, this.choose(pillarenv, saltenv), 1000 + 8 * key.length);
    }
    if (pillarenv !== undefined && !settings.roots.has(pillarenv)) this.requireStandIn(pillarenv, chosen);
    return chosen;
  }

  isTop({ name }: ListedSls): boolean {
    return `${name}.sls` === this.settings.topFile.replaceAll("/", ".");
  }

  /** `pillar_roots` as Salt wants it. */
  absolute({ byName }: Environments): ValueMap {
    const declared = [...byName.values()].filter(({ name, folders }) => folders.length > 0 || name !== "base");
    return this.onDisk(new Map(declared.map(({ name, folders }) => [name, folders])));
  }

  /** Each environment's folders as absolute paths. */
  onDisk(roots: ReadonlyMap<string, readonly string[]>): ValueMap {
    const { root } = this.cache.files;
    return new Map(Array.from(roots, ([name, folders]) => [name, folders.map((each) => posix.resolve(root, each))]));
  }

  /** Salt would give an empty pillar for a pillarenv that is not there. */
  private requireStandIn(pillarenv: string, { byName }: Environments): void {
    const folders = byName.get(pillarenv)?.folders ?? [];
    if (folders.some((folder) => this.cache.folder(folder).current() !== undefined)) return;
    const { roots, options } = this.settings;
    const message = `pillar_roots has no folder for the pillarenv "${pillarenv}"`;
    throw fault(
      "environment-not-found",
      message,
      options.positionsOf("pillar_roots"),
      didYouMean(pillarenv, roots.keys()),
    );
  }

  private choose(pillarenv: string | undefined, saltenv: string | undefined): Environments {
    const roots = new Map<string, readonly string[]>([["base", []], ...this.settings.roots]);
    const template = roots.get(ENVIRONMENT_MARK);
    roots.delete(ENVIRONMENT_MARK);
    const wanted = pillarenv ?? saltenv ?? "base";
    if (template !== undefined && !this.settings.roots.has(wanted) && SAFE_NAME.test(wanted)) {
      const folders = template.map((folder) => inEnvironment(folder, wanted));
      roots.set(wanted, folders);
    }
    const { cache } = this;
    const globbed: Dependencies[] = [];
    const all = Array.from(
      roots,
      ([name, folders]) => new Environment(name, expandRoots(cache, folders, globbed), cache),
    );
    const only = pillarenv ?? (this.settings.readsOneTop ? wanted : undefined);
    return {
      pillarenv,
      saltenv,
      globbed,
      byName: new Map(all.map((environment) => [environment.name, environment])),
      inUse: all.filter(({ name }) => isInUse({ pillarenv }, name)),
      withTops: all.filter(({ name }) => only === undefined || name === only),
      main: pillarenv ?? all.find(({ folders }) => folders.length > 0)?.name ?? "base",
    };
  }
}
