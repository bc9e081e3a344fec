import { readlinkSync } from "node:fs";
import { posix } from "node:path";
import { fault, TreeError } from "../../diagnostics/tree-error.js";
import { type Entry, type Files, isWithin, type Stamp } from "../files.js";
import { FolderFiles } from "../folder-files.js";
import { type Blob, type GitEntry, Repository } from "./repository.js";

/** As in Linux. */
const MOST_LINKS = 40;

/** An entry of the revision, under the path that it would have if it were checked out. */
interface Item extends GitEntry {
  readonly repository: Repository;
  /** Undefined for a submodule that has not been opened yet. */
  children: Entry[] | undefined;
  blob?: Blob | undefined;
}

function linkOnDisk(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** The disk as it would be with a commit checked out: the commit inside the repository, and the disk outside it. */
export class GitFiles implements Files {
  /** The files and folders that were read from the disk, since no revision can hold them. */
  readonly outside = new Set<string>();
  /** What git could not give. The engine would blame the nodes that need it, and that is not their fault. */
  failure: TreeError | undefined;
  private readonly items = new Map<string, Item>();
  private readonly realPaths = new Map<string, string | undefined>();
  private readonly disk = new FolderFiles("/");
  private readonly top: string;

  /** `root` is the tree's absolute path in the checkout. Throws a `TreeError`. */
  constructor(
    readonly root: string,
    repository: Repository,
    commit: string,
  ) {
    this.top = repository.top;
    this.mount(repository, commit);
  }

  begin(): void {}

  stamp(path: string): Stamp | undefined {
    const real = this.realPath(path);
    const item = this.items.get(real ?? "");
    if (item === undefined) return real === undefined ? undefined : this.disk.stamp(real);
    const size = item.kind === "file" ? this.blobOf(item).size : 0;
    return { kind: item.kind === "file" ? "file" : "folder", device: 0, inode: 0, size, changed: 0 };
  }

  list(folder: string): Entry[] {
    const real = this.realPath(folder) ?? "";
    const item = this.items.get(real);
    if (item !== undefined) return this.childrenOf(item).filter(({ name }) => !name.startsWith("."));
    this.outside.add(real);
    return this.disk.list(real);
  }

  read(file: string): Uint8Array {
    const real = this.realPath(file) ?? "";
    const item = this.items.get(real);
    if (item !== undefined) return this.blobOf(item).bytes;
    this.outside.add(real);
    return this.disk.read(real);
  }

  realPath(path: string): string | undefined {
    if (!this.realPaths.has(path)) {
      const start = path === "." || path.startsWith("/") ? "/" : this.realPath(".");
      this.realPaths.set(path, start && this.follow(start, path === "." ? this.root : path));
    }
    return this.realPaths.get(path);
  }

  /** Walks a path one name at a time, as the kernel does. */
  private follow(start: string, path: string): string | undefined {
    const ahead = path.split("/").reverse();
    let real = start;
    let links = 0;
    for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
      const holder = this.items.get(real);
      if (holder?.kind === "file") return undefined;
      if (name === "" || name === ".") continue;
      if (holder !== undefined && name !== "..") this.childrenOf(holder);
      const next = name === ".." ? posix.dirname(real) : `${real === "/" ? "" : real}/${name}`;
      const item = this.items.get(next);
      if (item === undefined && isWithin(next, this.top)) return undefined;
      const target = item === undefined ? linkOnDisk(next) : this.linkOf(item);
      if (target === undefined) {
        if (item === undefined && this.disk.stamp(next) === undefined) return undefined;
        real = next;
        continue;
      }
      if (++links > MOST_LINKS) return undefined;
      if (target.startsWith("/")) real = "/";
      ahead.push(...target.split("/").reverse());
    }
    return real;
  }

  private linkOf(item: Item): string | undefined {
    return item.kind === "link" ? this.blobOf(item).bytes.toString() : undefined;
  }

  private mount(repository: Repository, commit: string): Entry[] {
    const entries = repository.entries(commit);
    const children: Entry[] = [];
    this.items.set(repository.top, { path: repository.top, kind: "folder", object: commit, repository, children });
    for (const { path: inner, kind, object } of entries) {
      const path = posix.join(repository.top, inner);
      this.items.set(path, { path, kind, object, repository, children: kind === "folder" ? [] : undefined });
      const entry: Entry = { name: posix.basename(path), kind: kind === "submodule" ? "folder" : kind };
      this.items.get(posix.dirname(path))?.children?.push(entry);
    }
    return children;
  }

  private childrenOf(item: Item): Entry[] {
    item.children ??= this.remembering(() => {
      const repository = new Repository(item.path);
      if (repository.commit(item.object) !== undefined) return this.mount(repository, item.object);
      const message = `the submodule ${posix.relative(this.top, item.path)} lacks the commit ${item.object.slice(0, 12)}`;
      throw fault("unreadable-file", message, [], 'run "git submodule update --init", and "git fetch" inside it');
    });
    return item.children;
  }

  /** Fetches, with one file, all that are like it and on the same side of the tree's root. */
  private blobOf(wanted: Item): Blob {
    if (wanted.blob === undefined) {
      const root = this.realPaths.get(".") ?? this.top;
      const family = ({ kind, path }: Item): string =>
        kind === "link" ? kind : `${kind} ${isWithin(path, root)} ${posix.extname(path)}`;
      const sought = family(wanted);
      const alike = [...this.items.values()].filter(
        (item) => item.repository === wanted.repository && family(item) === sought,
      );
      const blobs = this.remembering(() => wanted.repository.blobs(alike.map(({ object }) => object)));
      for (const item of alike) item.blob = blobs.get(item.object);
    }
    return wanted.blob as Blob;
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
