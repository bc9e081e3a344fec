import { readFileSync, realpathSync, statSync } from "node:fs";
import fastGlob from "fast-glob";
import type { Entry, Files, Stamp } from "./files.js";

const NOTHING_THERE = ["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (NOTHING_THERE.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

export class FolderFiles implements Files {
  private base: string;

  /** `root` is absolute. */
  constructor(readonly root: string) {
    this.base = root;
  }

  /** Pins a linked root, so that a switch in mid-request cannot mix two releases. */
  begin(): void {
    this.base = orNothing(() => realpathSync.native(this.root)) ?? this.root;
  }

  stamp(path: string): Stamp | undefined {
    const stats = orNothing(() => statSync(this.absolute(path), { throwIfNoEntry: false }));
    if (stats === undefined) return undefined;
    const kind = stats.isFile() ? "file" : stats.isDirectory() ? "folder" : "other";
    return { kind, device: stats.dev, inode: stats.ino, size: stats.size, changed: stats.ctimeMs };
  }

  /** One level at a time, with links left to the caller: fast-glob would follow a loop. */
  list(folder: string): Entry[] {
    const options = { cwd: this.absolute(folder), deep: 1, onlyFiles: false, followSymbolicLinks: false };
    return fastGlob.sync("*", { ...options, objectMode: true, unique: false }).map(({ name, dirent }) => ({
      name,
      kind: dirent.isSymbolicLink() ? "link" : dirent.isDirectory() ? "folder" : "file",
    }));
  }

  read(file: string): Uint8Array {
    return readFileSync(this.absolute(file));
  }

  realPath(path: string): string | undefined {
    return orNothing(() => realpathSync.native(this.absolute(path)));
  }

  private absolute(path: string): string {
    return path.startsWith("/") ? path : `${this.base}/${path}`;
  }
}
