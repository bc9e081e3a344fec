import { type SourceFile, startOf } from "../diagnostics/source.js";
import { fault, TreeError } from "../diagnostics/tree-error.js";
import { LIMITS } from "../values/limits.js";
import { compareText } from "../values/python.js";
import type { Entry, Files, Stamp } from "./files.js";
import { decodeFile, unreadable } from "./text.js";

/** Timestamps can be this coarse, so a change so recent may be followed by another with the very same stamp. */
const MOMENT_MS = 2000;

export const YAML_ENDING = /\.ya?ml$/;

/** A folder's entries. It stays the same object for as long as they do. */
export interface Listing {
  /** Sorted. A link named as YAML counts as a file, whatever it leads to; reading it tells. */
  readonly files: ReadonlySet<string>;
  /** Sorted, each with its real path if it is a link. */
  readonly folders: ReadonlyMap<string, string | undefined>;
  /** Links to nothing, which may stand for a folder of classes. */
  readonly dangling: ReadonlySet<string>;
}

/** What is known of one path. `current` gives it as of this request, at the cost of one `stat`. */
export abstract class Watched<T> {
  private request = -1;
  private settledStamp: Stamp | undefined;
  protected state: T | TreeError | undefined;

  constructor(
    protected readonly cache: FileCache,
    readonly path: string,
  ) {}

  /** Undefined when nothing of this kind is there. */
  current(): T | TreeError | undefined {
    if (this.request !== this.cache.request) {
      const before = this.state;
      try {
        this.refresh();
      } catch (error) {
        this.settledStamp = undefined;
        this.state = error instanceof TreeError ? error : unreadable(this.path, error);
      }
      if (this.state !== before && this.request >= 0) this.cache.changes++;
      this.request = this.cache.request;
    }
    return this.state;
  }

  private refresh(): void {
    const stamp = this.cache.files.stamp(this.path);
    if (sameStamp(stamp, this.settledStamp) && this.stillHolds()) return;
    this.settledStamp = stamp !== undefined && this.cache.began - stamp.changed > MOMENT_MS ? stamp : undefined;
    this.state = stamp && this.load(stamp);
  }

  /** Gives the present state itself where what it reads is the same, so that all that was built on it stays. */
  protected abstract load(stamp: Stamp): T | undefined;

  protected stillHolds(): boolean {
    return true;
  }
}

function sameStamp(one: Stamp | undefined, other: Stamp | undefined): boolean {
  if (one === undefined || other === undefined) return false;
  return (
    one.changed === other.changed && one.inode === other.inode && one.size === other.size && one.device === other.device
  );
}

export class WatchedFile extends Watched<SourceFile> {
  protected load({ kind, size }: Stamp): SourceFile | undefined {
    if (kind === "folder") return undefined;
    if (kind === "other") throw fault("unreadable-file", `${this.path} is not a regular file`, [startOf(this.path)]);
    if (size > LIMITS.fileBytes) throw fault("limit-exceeded", "the file is larger than 8 MiB", [startOf(this.path)]);
    const source = decodeFile(this.path, this.cache.files.read(this.path));
    return !(this.state instanceof TreeError) && this.state?.text === source.text ? this.state : source;
  }
}

export class WatchedFolder extends Watched<Listing> {
  private links: readonly Entry[] = [];
  private linkTargets = "";
  private signature = "";

  protected load({ kind }: Stamp): Listing | undefined {
    if (kind !== "folder") return undefined;
    const entries = this.cache.files.list(this.path).sort((one, other) => compareText(one.name, other.name));
    this.links = entries.filter(({ name, kind }) => kind === "link" && !YAML_ENDING.test(name));
    const targets = this.followLinks();
    this.linkTargets = JSON.stringify([...targets]);
    const signature = entries.map(({ name, kind }) => kind + name).join("/") + this.linkTargets;
    if (signature === this.signature && this.state !== undefined && !(this.state instanceof TreeError))
      return this.state;
    this.signature = signature;
    const listing = {
      files: new Set<string>(),
      folders: new Map<string, string | undefined>(),
      dangling: new Set<string>(),
    };
    for (const { name, kind } of entries) {
      const target = targets.get(name);
      if (kind === "folder" || typeof target === "string") listing.folders.set(name, target ?? undefined);
      else (target === null ? listing.dangling : listing.files).add(name);
    }
    return listing;
  }

  /** What a link leads to can change while its folder does not. */
  protected override stillHolds(): boolean {
    return this.links.length === 0 || JSON.stringify([...this.followLinks()]) === this.linkTargets;
  }

  /** The real path of each link to a folder, and null for each link to nothing that can be seen. */
  private followLinks(): Map<string, string | null> {
    const targets = new Map<string, string | null>();
    for (const { name } of this.links) {
      const path = `${this.path}/${name}`;
      try {
        const kind = this.cache.files.stamp(path)?.kind;
        if (kind === undefined || kind === "folder") targets.set(name, this.cache.files.realPath(path) ?? null);
      } catch {
        targets.set(name, null);
      }
    }
    return targets;
  }
}

/** Files and folders as last read. Each request checks just those that it uses, once. */
export class FileCache {
  request = 0;
  began = 0;
  /** Rises whenever something read earlier turns out to have changed. */
  changes = 0;
  private readonly watchedFiles = new Map<string, WatchedFile>();
  private readonly watchedFolders = new Map<string, WatchedFolder>();

  constructor(readonly files: Files) {}

  begin(): void {
    this.request++;
    this.began = Date.now();
    this.files.begin();
  }

  file(path: string): WatchedFile {
    const watched = this.watchedFiles.get(path) ?? new WatchedFile(this, path);
    this.watchedFiles.set(path, watched);
    return watched;
  }

  folder(path: string): WatchedFolder {
    const watched = this.watchedFolders.get(path) ?? new WatchedFolder(this, path);
    this.watchedFolders.set(path, watched);
    return watched;
  }

  /** Undefined when there is no such file. Throws a `TreeError` when it cannot be read. */
  read(path: string): SourceFile | undefined {
    const state = this.file(path).current();
    if (state instanceof TreeError) throw state;
    return state;
  }

  /** Checks everything ever read, for an answer that depends on the whole tree. Gives `changes`. */
  checkAll(): number {
    for (const watched of this.watchedFolders.values()) watched.current();
    for (const watched of this.watchedFiles.values()) watched.current();
    return this.changes;
  }
}
