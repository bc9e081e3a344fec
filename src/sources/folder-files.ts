import { type Dirent, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { bytesOfText, holdsBytes, textOfBytes } from "../yaml/binary.js";
import { type Entry, type Files, isListed, type Stamp } from "./files.js";

const NOTHING_THERE = ["ENOENT", "ENOTDIR", "ELOOP", "ENAMETOOLONG", "ERR_INVALID_ARG_VALUE"];

function orNothing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (NOTHING_THERE.includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

function entryOf(name: string, dirent: Pick<Dirent, "isSymbolicLink" | "isDirectory">): Entry {
  if (dirent.isSymbolicLink()) return { name, kind: "link" };
  return { name, kind: dirent.isDirectory() ? "folder" : "file" };
}

/** A tree in a folder on disk. */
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

  list(folder: string, withDotNames: boolean = false): Entry[] {
    const path = this.absolute(folder);
    let entries = readdirSync(path, { withFileTypes: true }).map((dirent) => entryOf(dirent.name, dirent));
    // A name that is not UTF-8 is held as Python holds it, so that the file can still be opened by it.
    if (entries.some(({ name }) => name.includes("\ufffd"))) {
      const dirents = readdirSync(path, { withFileTypes: true, encoding: "buffer" });
      entries = dirents.map((dirent) => entryOf(textOfBytes(Buffer.from(dirent.name)), dirent));
    }
    return entries.filter(({ name }) => isListed(name, withDotNames));
  }

  read(file: string): Uint8Array {
    return readFileSync(this.absolute(file));
  }

  realPath(path: string): string | undefined {
    return orNothing(() => realpathSync.native(this.absolute(path)));
  }

  private absolute(path: string): string | Buffer {
    const absolute = path.startsWith("/") ? path : `${this.base}/${path}`;
    return holdsBytes(path) ? bytesOfText(absolute) : absolute;
  }
}
