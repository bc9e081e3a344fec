import { posix } from "node:path";
import type { TreeError } from "../base/diagnostics/tree-error.js";
import { type Entry, type Files, isListed, isWithin, type Stamp } from "./files.js";

/** One state of a file that is not saved. */
interface Draft {
  readonly text: string;
  readonly bytes: Uint8Array;
  /** Tells this state from every other that this overlay has seen. */
  readonly version: number;
}

/**
 * Texts that are not saved, laid over other files. A text may also stand for a new file, in a new folder.
 * Texts are kept by their real paths, so an edit shows through every link to its file.
 */
export class OverlayFiles implements Files {
  private drafts = new Map<string, Draft>();
  private versions = 0;

  /** The keys of `unsaved` are paths as `Files` takes them. The map is read again at the start of each request. */
  constructor(
    private readonly saved: Files,
    private readonly unsaved: ReadonlyMap<string, string>,
  ) {}

  get root(): string {
    return this.saved.root;
  }

  get failure(): TreeError | undefined {
    return this.saved.failure;
  }

  begin(): void {
    this.saved.begin();
    const earlier = this.drafts;
    this.drafts = new Map();
    for (const [path, text] of this.unsaved) {
      const real = this.intendedPath(path);
      const known = earlier.get(real);
      this.drafts.set(
        real,
        known?.text === text ? known : { text, bytes: Buffer.from(text), version: ++this.versions },
      );
    }
  }

  stamp(path: string): Stamp | undefined {
    const saved = this.saved.stamp(path);
    if (this.drafts.size === 0) return saved;
    const real = this.intendedPath(path);
    const draft = this.drafts.get(real);
    // No device has a negative number, so these stamps equal none that the saved files give.
    const made = { device: -1, changed: saved?.changed ?? 0 };
    if (draft !== undefined) return { ...made, kind: "file", inode: draft.version, size: draft.bytes.length };
    const below = this.draftsBelow(real);
    if (below.length === 0) return saved;
    // A folder's stamp changes when a draft below it comes, changes or goes.
    const newest = Math.max(...below.map(([, { version }]) => version));
    return { ...made, kind: "folder", inode: newest, size: below.length };
  }

  list(folder: string, withDotNames: boolean = false): Entry[] {
    const real = this.intendedPath(folder);
    const below = this.draftsBelow(real);
    if (below.length === 0) return this.saved.list(folder, withDotNames);
    const saved = this.saved.stamp(folder) === undefined ? [] : this.saved.list(folder, withDotNames);
    const entries = new Map(saved.map((entry) => [entry.name, entry]));
    for (const [path] of below) {
      const [name = "", ...rest] = posix.relative(real, path).split("/");
      if (entries.has(name) || !isListed(name, withDotNames)) continue;
      entries.set(name, { name, kind: rest.length > 0 ? "folder" : "file" });
    }
    return [...entries.values()];
  }

  read(file: string): Uint8Array {
    return this.drafts.get(this.intendedPath(file))?.bytes ?? this.saved.read(file);
  }

  realPath(path: string): string | undefined {
    const real = this.intendedPath(path);
    return this.drafts.has(real) || this.draftsBelow(real).length > 0 ? real : this.saved.realPath(path);
  }

  /** The real path that a file has, or would have once it was saved. */
  private intendedPath(path: string): string {
    const parent = posix.dirname(path);
    const real = this.saved.realPath(path);
    return real ?? (parent === path ? this.root : posix.join(this.intendedPath(parent), posix.basename(path)));
  }

  private draftsBelow(real: string): [string, Draft][] {
    return [...this.drafts].filter(([path]) => path !== real && isWithin(path, real));
  }
}
