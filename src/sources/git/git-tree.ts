import { posix } from "node:path";
import type { Caches } from "../../base/caches.js";
import { startOf } from "../../base/diagnostics/source.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { isWithin } from "../files.js";
import { type GitItem, type GitListing, ObjectCache } from "./object-cache.js";
import type { ObjectStore } from "./object-store.js";

/** An item, at the absolute path that it would have if it were checked out. */
export interface Located extends GitItem {
  readonly path: string;
  /** The repository that lists it. */
  readonly repository: ObjectStore;
}

export interface GitTreeOptions {
  /** Where it would be checked out: an absolute path with no links in it. */
  readonly top: string;
  readonly repository: ObjectStore;
  /** A commit's id, or listings by their path from the top. */
  readonly contents: string | ReadonlyMap<string, GitListing>;
  /** The repository that has a submodule's pinned commit. Throws a `TreeError` if none does. */
  readonly openSubmodule: (submodule: Located) => ObjectStore;
}

/** With more of the root's folders in use than this, one run of git for all the rest is cheaper than one for each. */
const MOST_FOLDERS_APART = 6;

/**
 * The items of one commit and its submodules, by path. It follows no links. Its methods throw a `TreeError`.
 *
 * Starting git costs as much as reading hundreds of files, and a repository may hold far more than the tree. So the root
 * and the folders above it are read one level at a time, and a folder that branches off from those is read whole.
 */
export class GitTree {
  readonly top: string;
  /** What git could not give. Once there is a failure, git is not asked again. */
  failure: TreeError | undefined;
  /** The real path of the tree's root, once the links that lead to it have been followed. */
  root: string | undefined;
  private readonly topItem: Located;
  private readonly objects: ObjectCache;
  private readonly submodules = new Map<string, ObjectStore>();
  /** The groups of files that have been read ahead. */
  private readonly groupsRead = new Set<string>();
  /** The root's own folders that git has had to be asked about. */
  private readonly foldersRead = new Set<string>();
  private hasListedRoot = false;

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
    let located = this.topItem;
    for (const name of path.slice(this.top.length).split("/")) {
      if (name === "") continue;
      const item: GitItem | undefined = this.listing(located).get(name);
      if (item === undefined) return undefined;
      located = this.locate(located, name, item);
    }
    return located;
  }

  /** Empty for a file or a link. */
  listing(folder: Located): GitListing {
    if (folder.kind === "file" || folder.kind === "link") return new Map();
    const { contents } = this.options;
    if (folder.object === "" && typeof contents !== "string") {
      return contents.get(posix.relative(this.top, folder.path)) ?? new Map();
    }
    const repository = this.repositoryInside(folder);
    const known = this.objects.knownListing(folder.object);
    if (known !== undefined) return known;
    const whole = this.readWholeWith(folder.path);
    const root = whole !== undefined && whole === this.root && !this.hasListedRoot ? this.find(whole) : undefined;
    if (root?.object) {
      this.hasListedRoot = true;
      this.remembering(() => this.objects.loadListing(this.repositoryInside(root), root.object, true));
      return this.listing(folder);
    }
    return this.remembering(() => this.objects.loadListing(repository, folder.object, whole !== undefined));
  }

  size(file: Located): number {
    return this.remembering(() => this.objects.size(file.repository, file.object, () => this.readAhead(file)));
  }

  bytes(file: Located): Uint8Array {
    const readAhead = (): string[] => this.readAhead(file);
    const bytes = this.remembering(() => this.objects.blob(file.repository, file.object, readAhead));
    if (bytes !== undefined) return bytes;
    throw fault("limit-exceeded", "the file is larger than 8 MiB", [
      startOf(posix.relative(this.root ?? this.top, file.path)),
    ]);
  }

  private locate(folder: Located, name: string, { kind, object }: GitItem): Located {
    const path = folder.path === "/" ? `/${name}` : `${folder.path}/${name}`;
    return { path, kind, object, repository: this.repositoryInside(folder) };
  }

  private repositoryInside(folder: Located): ObjectStore {
    if (folder.kind !== "submodule") return folder.repository;
    const repository = this.submodules.get(folder.path) ?? this.remembering(() => this.options.openSubmodule(folder));
    this.submodules.set(folder.path, repository);
    return repository;
  }

  /** The folder that is read whole when this one is needed. Undefined where only this one's own entries are read. */
  private readWholeWith(folder: string): string | undefined {
    const { root } = this;
    if (root === undefined) return undefined;
    let branch: string | undefined;
    for (let path = folder; !isWithin(root, path); path = posix.dirname(path)) branch = path;
    if (!isWithin(folder, root)) return branch;
    if (branch !== undefined) this.foldersRead.add(branch);
    // For a partial clone each read is a fetch, which costs far more than a listing.
    return this.foldersRead.size > MOST_FOLDERS_APART || this.options.repository.options.isPartial ? root : branch;
  }

  /**
   * The first `.yml` file of a folder that is read whole brings all the others there. If one is evicted and needed again,
   * it brings only those beside it.
   */
  private readAhead(wanted: Located): string[] {
    const groupOf = ({ kind, path }: Located): string => (kind === "link" ? kind : `${kind} ${posix.extname(path)}`);
    const group = groupOf(wanted);
    const parent = posix.dirname(wanted.path);
    const [whole, repositoryTop] = [this.readWholeWith(parent), this.repositoryTop(wanted)];
    const start = whole === undefined || isWithin(whole, repositoryTop) ? whole : repositoryTop;
    const isFirst = start !== undefined && !this.groupsRead.has(`${start} ${group}`);
    this.groupsRead.add(`${start} ${group}`);
    const first = this.find(isFirst ? start : parent);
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
