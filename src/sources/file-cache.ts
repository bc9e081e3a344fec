import type { Cache, Caches } from "../base/caches.js";
import type { SourceFile } from "../base/diagnostics/source.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import type { Files } from "./files.js";
import { Reads, type Watched, WatchedFile, WatchedFolder, type Watcher } from "./watched.js";

/** What a watched path weighs before anything is read from it. */
const WATCHED_BYTES = 300;

function folderKey(path: string, withDotNames: boolean): string {
  return withDotNames ? `${path}\0` : path;
}

/** Some paths as they were. What was made from them holds for as long as they all do. */
export class Dependencies {
  private readonly paths: Watched<unknown>[] = [];
  private readonly states: unknown[] = [];

  get size(): number {
    return this.paths.length;
  }

  add(watched: Watched<unknown>): void {
    if (this.paths.at(-1) === watched) return;
    this.paths.push(watched);
    this.states.push(watched.current());
  }

  stillHold(): boolean {
    return this.paths.every((watched, index) => watched.current() === this.states[index]);
  }
}

/** Files and folders as last read. Each request checks just those that it uses, once. */
export class FileCache implements Watcher {
  /** What the present request has looked at. */
  reads: Reads = new Reads();
  readonly texts: Cache<string, SourceFile>;
  private readonly watchedFiles: Cache<string, WatchedFile>;
  private readonly watchedFolders: Cache<string, WatchedFolder>;

  constructor(
    readonly files: Files,
    readonly caches: Caches,
  ) {
    this.texts = caches.shared("texts");
    this.watchedFiles = caches.create("files");
    this.watchedFolders = caches.create("folders");
  }

  /** Starts a request. */
  begin(): void {
    this.reads = new Reads();
    this.files.begin();
  }

  file(path: string): WatchedFile {
    const { watchedFiles } = this;
    return watchedFiles.get(path) ?? watchedFiles.set(path, new WatchedFile(this, path), WATCHED_BYTES + path.length);
  }

  /** Its listing leaves out the names that start with a dot, unless it is `withDotNames`. */
  folder(path: string, withDotNames: boolean = false): WatchedFolder {
    const { watchedFolders } = this;
    const key = folderKey(path, withDotNames);
    return (
      watchedFolders.get(key) ??
      watchedFolders.set(key, new WatchedFolder(this, path, withDotNames), WATCHED_BYTES + path.length)
    );
  }

  weigh(watched: Watched<unknown>, bytes: number): void {
    const weight = WATCHED_BYTES + watched.path.length + bytes;
    if (watched instanceof WatchedFile) this.watchedFiles.set(watched.path, watched, weight);
    else if (watched instanceof WatchedFolder)
      this.watchedFolders.set(folderKey(watched.path, watched.withDotNames), watched, weight);
  }

  /** Undefined when there is no such file. Throws a `TreeError` when it cannot be read. */
  read(path: string): SourceFile | undefined {
    const state = this.file(path).current();
    if (state instanceof TreeError) throw state;
    return state;
  }

  /** It is empty where there is no such file, or it cannot be read. */
  textOf(path: string): string {
    const state = this.file(path).current();
    return state === undefined || state instanceof TreeError ? "" : state.text;
  }

  /** All that this request has looked at so far, for an answer that depends on much of the tree. */
  dependencies(): Dependencies {
    const dependencies = new Dependencies();
    for (const watched of this.reads.checked) dependencies.add(watched);
    return dependencies;
  }

  /** A path that changed after this request looked at it, so that the request may have seen two states of the tree. */
  movedPath(): string | undefined {
    if (this.files.revision !== undefined) return undefined;
    const { checked, checkedByLastLoad } = this.reads;
    return checked.slice(0, checkedByLastLoad).find((watched) => watched.hasMoved())?.path;
  }
}
