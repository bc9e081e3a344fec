import { posix } from "node:path";
import type { Caches } from "../../base/caches.js";
import { startOf } from "../../base/diagnostics/source.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { isWithin } from "../files.js";
import { type Item, type Listing, ObjectCache } from "./object-cache.js";
import type { ObjectStore } from "./object-store.js";

/** An item, at the absolute path that it would have if it were checked out. */
export interface Located extends Item {
  readonly path: string;
  /** The repository that lists it. */
  readonly repository: ObjectStore;
}

export interface GitTreeOptions {
  /** Where it would be checked out: an absolute path with no links in it. */
  readonly top: string;
  readonly repository: ObjectStore;
  /** A commit's id, or listings by their path from the top. */
  readonly contents: string | ReadonlyMap<string, Listing>;
  /** The repository that has a submodule's pinned commit. Throws a `TreeError` if none does. */
  readonly openSubmodule: (submodule: Located) => ObjectStore;
}

/** The items of one commit and its submodules, by path. It follows no links. Its methods throw a `TreeError`. */
export class GitTree {
  readonly top: string;
  /** What git could not give. Once there is a failure, git is not asked again. */
  failure: TreeError | undefined;
  private readonly topItem: Located;
  private readonly objects: ObjectCache;
  private readonly submodules = new Map<string, ObjectStore>();
  /** The groups of files that have been read ahead. */
  private readonly groupsRead = new Set<string>();

  constructor(
    private readonly options: GitTreeOptions,
    caches: Caches,
  ) {
    const { top, repository, contents } = options;
    this.top = top;
    this.topItem = { path: top, kind: "folder", object: typeof contents === "string" ? contents : "", repository };
    this.objects = new ObjectCache(caches);
  }

  /** `path` is absolute, and has no links before its last name. */
  find(path: string): Located | undefined {
    if (!isWithin(path, this.top)) return undefined;
    let found: Located | undefined = this.topItem;
    for (const name of path.slice(this.top.length).split("/")) {
      if (name === "") continue;
      const item: Item | undefined = this.listing(found).get(name);
      if (item === undefined) return undefined;
      found = this.locate(found, name, item);
    }
    return found;
  }

  /** Empty for a file or a link. */
  listing(folder: Located): Listing {
    if (folder.kind === "file" || folder.kind === "link") return new Map();
    const { contents } = this.options;
    if (folder.object === "" && typeof contents !== "string") {
      return contents.get(posix.relative(this.top, folder.path)) ?? new Map();
    }
    const repository = this.repositoryInside(folder);
    return (
      this.objects.knownListing(folder.object) ??
      this.remembering(() => this.objects.loadListing(repository, folder.object))
    );
  }

  /** `root` is the real path of the folder whose files are likely to be wanted next. */
  size(file: Located, root: string): number {
    return this.remembering(() => this.objects.size(file.repository, file.object, () => this.readAhead(file, root)));
  }

  bytes(file: Located, root: string): Uint8Array {
    const readAhead = (): string[] => this.readAhead(file, root);
    const bytes = this.remembering(() => this.objects.blob(file.repository, file.object, readAhead));
    if (bytes !== undefined) return bytes;
    throw fault("limit-exceeded", "the file is larger than 8 MiB", [startOf(posix.relative(root, file.path))]);
  }

  private locate(folder: Located, name: string, { kind, object }: Item): Located {
    const path = folder.path === "/" ? `/${name}` : `${folder.path}/${name}`;
    return { path, kind, object, repository: this.repositoryInside(folder) };
  }

  private repositoryInside(folder: Located): ObjectStore {
    if (folder.kind !== "submodule") return folder.repository;
    const repository = this.submodules.get(folder.path) ?? this.remembering(() => this.options.openSubmodule(folder));
    this.submodules.set(folder.path, repository);
    return repository;
  }

  /**
   * Starting git costs as much as reading hundreds of files. So the first `.yml` file brings all the others of its
   * repository that are on the same side of the root. If one is evicted and needed again, it brings only its folder.
   */
  private readAhead(wanted: Located, root: string): string[] {
    const groupOf = ({ kind, path }: Located): string =>
      kind === "link" ? kind : `${kind} ${isWithin(path, root)} ${posix.extname(path)}`;
    const group = groupOf(wanted);
    const start = this.repositoryTop(wanted);
    const isFirst = !this.groupsRead.has(`${start} ${group}`);
    this.groupsRead.add(`${start} ${group}`);
    const first = this.find(isFirst ? start : posix.dirname(wanted.path));
    const folders = first === undefined ? [] : [first];
    const objects: string[] = [];
    for (const folder of folders) {
      for (const [name, item] of this.listing(folder)) {
        const child = this.locate(folder, name, item);
        if (child.kind === "folder" && isFirst) folders.push(child);
        else if (groupOf(child) === group) objects.push(child.object);
      }
    }
    return objects;
  }

  /** The path of the innermost submodule around an item, or the top. */
  private repositoryTop({ path }: Located): string {
    let folder = posix.dirname(path);
    while (folder !== this.top && !this.submodules.has(folder)) folder = posix.dirname(folder);
    return folder;
  }

  private remembering<T>(askGit: () => T): T {
    if (this.failure !== undefined) throw this.failure;
    try {
      return askGit();
    } catch (error) {
      if (error instanceof TreeError) this.failure = error;
      throw error;
    }
  }
}
