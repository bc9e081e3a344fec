import { posix } from "node:path";
import type { Cache } from "../base/caches.js";
import { type SourceFile, startOf } from "../base/diagnostics/source.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import { LIMITS } from "../base/values/limits.js";
import { compareText } from "../base/values/python.js";
import type { Entry, Files, Stamp } from "./files.js";
import { decodeFile, unreadable } from "./text.js";

/** Timestamps can be this coarse, so a change so recent may be followed by another with the very same stamp. */
const MOMENT_MS = 2000;

/** What a link must be named to count as a file, whatever it leads to. */
const DATA_ENDING = /\.(?:ya?ml|sls)$/;

/** A folder's entries. It stays the same object for as long as they do. */
export interface Listing {
  /** Sorted. A link named as YAML counts as a file, whatever it leads to; reading it tells. */
  readonly files: ReadonlySet<string>;
  /** Sorted, each with its real path if it is a link. */
  readonly folders: ReadonlyMap<string, string | undefined>;
  /** Links to nothing, which may stand for a folder of classes. */
  readonly dangling: ReadonlySet<string>;
}

export const EMPTY_LISTING: Listing = { files: new Set(), folders: new Map(), dangling: new Set() };

/** What one request has looked at. */
export class Reads {
  /** Stands for this request in each path that it checked, which must not keep the list below alive. */
  readonly token: symbol = Symbol();
  readonly began: number = Date.now();
  readonly checked: Watched<unknown>[] = [];
  /** The latest change time of anything that was checked. */
  newestChange = 0;
  /**
   * How many of `checked` had been looked at when the request last learned something new of the tree. The others were
   * found as an earlier request left them, so they were so at that moment too.
   */
  checkedByLastLoad = 0;
  /** Told of every use of a path, so that `diff` knows what one node depends on. */
  onUse: ((watched: Watched<unknown>) => void) | undefined;
}

/** What a watched path needs of its cache. */
export interface Watcher {
  readonly files: Files;
  readonly reads: Reads;
  /** Texts by path and content, so that the branches of one tree share a file, and all that is made from it. */
  readonly texts: Cache<string, SourceFile>;
  folder(path: string): WatchedFolder;
  /** Tells the cache what a path's state now weighs. */
  weigh(watched: Watched<unknown>, bytes: number): void;
}

function sameStamp(one: Stamp | undefined, other: Stamp | undefined): boolean {
  if (one === undefined || other === undefined) return one === other;
  const sameFile = one.inode === other.inode && one.device === other.device && one.object === other.object;
  return sameFile && one.changed === other.changed && one.size === other.size;
}

/** What is known of one path. `current` gives it as of this request, at the cost of one `stat`. */
export abstract class Watched<T> {
  private checkedIn: symbol | undefined;
  private stamp: Stamp | undefined;
  /** Whether the stamp is old enough to stand for the content. */
  private settled = false;
  protected state: T | TreeError | undefined;

  constructor(
    protected readonly watcher: Watcher,
    readonly path: string,
  ) {}

  /** Undefined when nothing of this kind is there. */
  current(): T | TreeError | undefined {
    const { reads } = this.watcher;
    reads.onUse?.(this);
    if (this.checkedIn === reads.token) return this.state;
    this.checkedIn = reads.token;
    reads.checked.push(this);
    try {
      this.refresh(reads);
    } catch (error) {
      this.settled = false;
      this.state = error instanceof TreeError ? error : unreadable(this.path, error);
    }
    return this.state;
  }

  /** Whether the path has changed since `current` looked at it. */
  hasMoved(): boolean {
    try {
      return !sameStamp(this.watcher.files.stamp(this.path), this.stamp);
    } catch {
      return !(this.state instanceof TreeError);
    }
  }

  private refresh(reads: Reads): void {
    const { files } = this.watcher;
    if (this.settled && files.revision !== undefined) return;
    const stamp = files.stamp(this.path);
    if (stamp === undefined) {
      this.vanish(reads);
      return;
    }
    if (stamp.changed > reads.newestChange) reads.newestChange = stamp.changed;
    if (this.settled && sameStamp(stamp, this.stamp) && this.stillHolds()) return;
    reads.checkedByLastLoad = reads.checked.length;
    this.stamp = stamp;
    this.settled = reads.began - stamp.changed > MOMENT_MS;
    this.state = this.load(stamp);
  }

  /** Only the folder above a missing path can tell when it went missing. */
  private vanish(reads: Reads): void {
    if (this.stamp !== undefined || !this.settled) reads.checkedByLastLoad = reads.checked.length;
    this.stamp = undefined;
    this.state = undefined;
    this.settled = true;
    const parent = posix.dirname(this.path);
    if (parent !== this.path) this.watcher.folder(parent).current();
  }

  /** Gives the present state itself where what it reads is the same, so that all that was built on it stays. */
  protected abstract load(stamp: Stamp): T | undefined;

  protected stillHolds(): boolean {
    return true;
  }
}

export class WatchedFile extends Watched<SourceFile> {
  protected load({ kind, size, object }: Stamp): SourceFile | undefined {
    const { path, watcher } = this;
    if (kind === "folder") return undefined;
    if (kind === "other") throw fault("unreadable-file", `${path} is not a regular file`, [startOf(path)]);
    if (size > LIMITS.fileBytes) throw fault("limit-exceeded", "the file is larger than 8 MiB", [startOf(path)]);
    const key = `${path}\0${object ?? size}`;
    const shared = watcher.texts.get(key);
    if (shared !== undefined && object !== undefined) return shared;
    const source = decodeFile(path, watcher.files.read(path));
    if (!(this.state instanceof TreeError) && this.state?.text === source.text) return this.state;
    // A file on the disk has no object id, so it is by its size that it meets its twin in a revision.
    const sizeKey = `${path}\0${size}`;
    const twin = object === undefined ? shared : watcher.texts.get(sizeKey);
    const kept = twin?.text === source.text ? twin : watcher.texts.set(sizeKey, source, size);
    if (kept === source) watcher.weigh(this, size);
    return object === undefined ? kept : watcher.texts.set(key, kept, size);
  }
}

export class WatchedFolder extends Watched<Listing> {
  private links: readonly Entry[] = [];
  private linkTargets = "";
  private signature = "";

  constructor(
    watcher: Watcher,
    path: string,
    readonly withDotNames: boolean,
  ) {
    super(watcher, path);
  }

  protected load({ kind }: Stamp): Listing | undefined {
    if (kind !== "folder") return undefined;
    const entries = this.watcher.files
      .list(this.path, this.withDotNames)
      .sort((one, other) => compareText(one.name, other.name));
    this.links = entries.filter(({ name, kind }) => kind === "link" && !DATA_ENDING.test(name));
    const targets = this.followLinks();
    this.linkTargets = JSON.stringify([...targets]);
    const signature = entries.map(({ name, kind }) => kind + name).join("/") + this.linkTargets;
    const known = this.state instanceof TreeError ? undefined : this.state;
    if (known !== undefined && signature === this.signature) return known;
    this.signature = signature;
    this.watcher.weigh(this, 600 + 2 * signature.length + 50 * entries.length);
    return listingOf(entries, targets);
  }

  /** What a link leads to can change while its folder does not. */
  protected override stillHolds(): boolean {
    return this.links.length === 0 || JSON.stringify([...this.followLinks()]) === this.linkTargets;
  }

  /** The real path of each link to a folder, and null for each link to nothing that can be seen. */
  private followLinks(): Map<string, string | null> {
    const { files } = this.watcher;
    const targets = new Map<string, string | null>();
    for (const { name } of this.links) {
      const path = `${this.path}/${name}`;
      try {
        const kind = files.stamp(path)?.kind;
        if (kind === undefined || kind === "folder") targets.set(name, files.realPath(path) ?? null);
      } catch {
        targets.set(name, null);
      }
    }
    return targets;
  }
}

function listingOf(entries: readonly Entry[], linkTargets: ReadonlyMap<string, string | null>): Listing {
  const files = new Set<string>();
  const folders = new Map<string, string | undefined>();
  const dangling = new Set<string>();
  for (const { name, kind } of entries) {
    const target = linkTargets.get(name);
    if (target === null) dangling.add(name);
    else if (kind === "folder" || target !== undefined) folders.set(name, target);
    else files.add(name);
  }
  return { files, folders, dangling };
}
