import { lstatSync, readlinkSync } from "node:fs";
import { posix } from "node:path";
import type { TreeError } from "../../base/diagnostics/tree-error.js";
import { type Entry, type Files, isListed, isWithin, type Stamp } from "../files.js";
import { FolderFiles } from "../folder-files.js";
import type { GitTree, Located } from "./git-tree.js";

/** As in Linux. */
const MOST_LINKS = 40;

/**
 * When the disk is read:
 * - `never`, for a mirror, where whoever can push a branch must not see the master's files;
 * - `outside` the repository, for a revision of a checkout, which is then the disk as if that were checked out;
 * - `first`, for a sparse checkout, where git supplies only what the disk lacks.
 */
export type DiskUse = "never" | "outside" | "first";

/** What is at a path. It has no `item` if it is on the disk, or is a folder on the way to a mirror's top. */
interface PathEntry {
  readonly kind: Entry["kind"];
  readonly item?: Located;
}

/** A tree's files, read from git. */
export class GitFiles implements Files {
  /** The files and folders that were read from the disk, since no revision can hold them. */
  readonly outside = new Set<string>();
  private readonly disk = new FolderFiles("/");

  /** `root` is absolute, and leads into `tree`. */
  constructor(
    readonly root: string,
    private readonly tree: GitTree,
    private readonly diskUse: DiskUse,
    readonly revision?: string,
  ) {}

  get failure(): TreeError | undefined {
    return this.tree.failure;
  }

  begin(): void {}

  stamp(path: string): Stamp | undefined {
    const real = this.realPath(path);
    if (real === undefined) return undefined;
    const item = this.find(real)?.item;
    if (item === undefined) return this.disk.stamp(real);
    const timeless = { device: 0, inode: 0, changed: 0 };
    if (item.kind !== "file") return { kind: "folder", size: 0, ...timeless };
    return { kind: "file", size: this.tree.size(item), object: item.object, ...timeless };
  }

  list(folder: string, withDotNames: boolean = false): Entry[] {
    const real = this.existing(folder);
    const onDisk = this.find(real)?.item === undefined ? this.disk.list(this.noted(real), withDotNames) : [];
    const item = this.tree.find(real);
    const taken = new Set(onDisk.map(({ name }) => name));
    const inGit = [...(item === undefined ? [] : this.tree.listing(item))]
      .filter(([name]) => isListed(name, withDotNames) && !taken.has(name))
      .map(([name, { kind }]): Entry => ({ name, kind: kind === "submodule" ? "folder" : kind }));
    return [...onDisk, ...inGit];
  }

  read(file: string): Uint8Array {
    const real = this.existing(file);
    const item = this.find(real)?.item;
    if (item === undefined) return this.disk.read(this.noted(real));
    if (item.kind !== "file") throw refusal("EISDIR", file);
    return this.tree.bytes(item);
  }

  realPath(path: string): string | undefined {
    this.tree.root ??= this.follow("/", this.root);
    const start = path.startsWith("/") ? "/" : this.tree.root;
    const real = start === undefined ? undefined : (this.withoutLinks(start, path) ?? this.follow(start, path));
    // This is what keeps every other method of a mirror off the disk.
    return real !== undefined && this.diskUse === "never" && !isWithin(real, this.tree.top) ? undefined : real;
  }

  private existing(path: string): string {
    const real = this.realPath(path);
    if (real === undefined) throw refusal("ENOENT", path);
    return real;
  }

  private noted(real: string): string {
    if (this.diskUse === "outside") this.outside.add(real);
    return real;
  }

  /** Most paths lead straight to an item of git's, and one descent finds it. */
  private withoutLinks(start: string, path: string): string | undefined {
    const item = this.diskUse === "first" || path.includes("..") ? undefined : this.tree.find(`${start}/${path}`);
    return item?.kind === "link" || path.endsWith("/") ? undefined : item?.path;
  }

  /** Walks a path one name at a time, as the kernel does. */
  private follow(start: string, path: string): string | undefined {
    const ahead = path.split("/").reverse();
    let real = start;
    let isFile = false;
    let links = 0;
    for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
      if (isFile) return undefined;
      if (name === "" || name === ".") continue;
      const next = posix.join(real, name);
      const entry = this.find(next);
      if (entry === undefined) return undefined;
      if (entry.kind !== "link") {
        real = next;
        isFile = entry.kind === "file";
        continue;
      }
      if (++links > MOST_LINKS) return undefined;
      const target = this.targetOf(next, entry);
      if (target.startsWith("/")) real = "/";
      ahead.push(...target.split("/").reverse());
    }
    return real;
  }

  private targetOf(link: string, { item }: PathEntry): string {
    if (item === undefined) return readlinkSync(link);
    return Buffer.from(this.tree.bytes(item)).toString();
  }

  private find(path: string): PathEntry | undefined {
    if (!isWithin(path, this.tree.top)) {
      if (this.diskUse !== "never") return findOnDisk(path);
      return isWithin(this.tree.top, path) ? { kind: "folder" } : undefined;
    }
    const onDisk = this.diskUse === "first" ? findOnDisk(path) : undefined;
    if (onDisk !== undefined) return onDisk;
    const item = this.tree.find(path);
    return item && { kind: item.kind === "submodule" ? "folder" : item.kind, item };
  }
}

function findOnDisk(path: string): PathEntry | undefined {
  try {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    return stats && { kind: stats.isSymbolicLink() ? "link" : stats.isDirectory() ? "folder" : "file" };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EACCES") throw error;
    return undefined;
  }
}

/** An error like those of the file system. */
function refusal(code: string, path: string): Error {
  return Object.assign(new Error(`${code}: ${path}`), { code });
}
