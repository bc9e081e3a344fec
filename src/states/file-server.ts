/** What a minion can fetch from the master: the folders of `file_roots`, by environment. */

import { createHash } from "node:crypto";
import { posix } from "node:path";
import type { Cache } from "../base/caches.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import { compareText } from "../base/values/python.js";
import { Environment, expandRoots } from "../pillar/environment.js";
import { ENVIRONMENT_MARK, inEnvironment } from "../sources/environment-mark.js";
import type { Dependencies, FileCache } from "../sources/file-cache.js";
import { isWithin } from "../sources/files.js";
import { FolderWalk } from "../sources/folder-walk.js";
import type { FileContent } from "./highstate.js";

/** A `salt://` URL, taken apart. */
export interface SaltUrl {
  readonly path: string;
  readonly environment: string;
}

/** All that lies below one folder of an environment, by sorted paths from the top of the roots. */
export interface ServedFolder {
  readonly files: readonly string[];
  /** The folder itself is among them, if it exists. */
  readonly folders: readonly string[];
  readonly dependencies: readonly Dependencies[];
}

const SCHEME = "salt://";

/** A tree chooses an environment's name, and it may become part of a path. */
const SAFE_NAME = /^(?!\.)[^/\\\0*?[]+$/;

/** Keeps a byte order mark, which is part of the file that a minion gets. */
const UTF8 = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Undefined for a URL of any other kind. `environment` is that of the state, which the URL may override. */
export function parseSaltUrl(url: string, environment: string): SaltUrl | undefined {
  if (!url.startsWith(SCHEME)) return undefined;
  const [, path = "", key, value] = /^\|?\/*(.*?)(?:\?(env|saltenv)=(.*))?$/s.exec(url.slice(SCHEME.length)) ?? [];
  return { path, environment: (key === "saltenv" && value) || environment };
}

function staysInside(path: string): boolean {
  return !path.includes("\0") && !`${posix.normalize(path)}/`.startsWith("../");
}

export class FileServer {
  private readonly environments: Cache<
    string,
    { readonly environment: Environment; readonly dependencies: Dependencies[] }
  >;
  private readonly listings: Cache<string, ServedFolder>;
  /** By the request, since a file's cached state does not tell one binary, or one kind of line ending, from another. */
  private readonly contents = new WeakMap<object, Map<string, FileContent>>();

  constructor(
    readonly cache: FileCache,
    readonly roots: ReadonlyMap<string, readonly string[]>,
  ) {
    this.environments = cache.caches.create("state environments");
    this.listings = cache.caches.create("served folders");
  }

  /** `base` comes first, and is there even if it has no folder. */
  get names(): string[] {
    return [...new Set(["base", ...this.roots.keys()])].filter((name) => name !== ENVIRONMENT_MARK);
  }

  /** Undefined if `file_roots` has neither that name nor `__env__`. Throws a `TreeError` if a glob cannot be followed. */
  environment(name: string): Environment | undefined {
    const known = this.environments.get(name);
    if (known?.dependencies.every((each) => each.stillHold())) return known.environment;
    const anyName = SAFE_NAME.test(name) ? this.roots.get(ENVIRONMENT_MARK) : undefined;
    const written = this.roots.get(name) ?? anyName?.map((folder) => inEnvironment(folder, name));
    if (written === undefined && name !== "base") return undefined;
    const dependencies: Dependencies[] = [];
    const environment = new Environment(name, expandRoots(this.cache, written ?? [], dependencies), this.cache);
    return this.environments.set(name, { environment, dependencies }, 1000).environment;
  }

  /** The file's path in the tree, from the first root that has it. */
  locate({ path, environment }: SaltUrl): string | undefined {
    for (const folder of staysInside(path) ? (this.environment(environment)?.folders ?? []) : []) {
      const candidate = posix.join(folder, path);
      // A file that is not text has a fault as its state, and is there all the same.
      if (this.cache.file(candidate).current() !== undefined) return candidate;
    }
    return undefined;
  }

  list({ path, environment }: SaltUrl): ServedFolder {
    const key = `${environment}\0${path}`;
    const known = this.listings.get(key);
    if (known?.dependencies.every((each) => each.stillHold())) return known;
    const [files, folders] = [new Set<string>(), new Set<string>()];
    const roots = staysInside(path) ? (this.environment(environment)?.folders ?? []) : [];
    const walks = roots.map((root) => new FolderWalk(this.cache, posix.join(root, path, "."), { dotFiles: true }));
    for (const walk of walks) {
      const state = this.cache.folder(walk.start.path).current();
      for (const { names, listing } of state === undefined || state instanceof TreeError ? [] : walk.everyFolder()) {
        folders.add(posix.join(path, ...names, "."));
        for (const file of listing.files) files.add(posix.join(path, ...names, file));
      }
    }
    const dependencies = walks.map((walk) => walk.dependencies);
    const served = { files: [...files].sort(compareText), folders: [...folders].sort(compareText), dependencies };
    return this.listings.set(key, served, 500 + 200 * (files.size + folders.size));
  }

  /** Whether a file that `locate` gave is a link to somewhere outside the tree and its roots, which we never print. */
  leavesTree(path: string, environment: string): boolean {
    const { files } = this.cache;
    const real = files.realPath(path) ?? "";
    const folders = [".", ...(this.environment(environment)?.folders ?? [])];
    return !folders.some((folder) => isWithin(real, files.realPath(folder) ?? "\0"));
  }

  /** A file that `locate` gave, exactly as saved. */
  contentOf(path: string, environment: string): FileContent {
    const byPath = this.contents.get(this.cache.reads) ?? new Map<string, FileContent>();
    const content = byPath.get(path) ?? this.read(path, environment);
    this.contents.set(this.cache.reads, byPath.set(path, content));
    return content;
  }

  private read(path: string, environment: string): FileContent {
    if (this.leavesTree(path, environment)) return LEAVES_TREE;
    const state = this.cache.file(path).current();
    const isUnreadable = state instanceof TreeError && state.diagnostics.some(({ code }) => code === "unreadable-file");
    if (isUnreadable) return { kind: "unknown", reason: "its source cannot be read" };
    const bytes = (): Uint8Array => this.cache.files.read(path);
    if (state instanceof TreeError)
      return { kind: "binary", digest: createHash("sha256").update(bytes()).digest("hex"), bytes };
    return { kind: "text", text: UTF8.decode(bytes()), spans: [] };
  }
}

export const LEAVES_TREE: FileContent = { kind: "unknown", reason: "its source is a link that leaves the tree" };
