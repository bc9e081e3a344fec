import { type Entry, type Files, isWithin, type Stamp } from "../../sources/files.js";

const FOLDER: Stamp = { kind: "folder", device: 0, inode: 0, size: 0, changed: 0 };

/** A tree whose top folders each come from a source of their own. One with no source is empty. */
export class MountedFiles implements Files {
  /** Made up: nothing on the disk answers to it. */
  readonly root: string = "/reclass:storage";
  readonly revision: string | undefined;

  /** Where every mount is a commit, the revision is that of the last. */
  constructor(private readonly mounts: ReadonlyMap<string, Files | undefined>) {
    const revisions = Array.from(mounts.values(), (files) => files?.revision);
    this.revision = revisions.includes(undefined) ? undefined : revisions.at(-1);
  }

  begin(): void {
    for (const files of this.mounts.values()) files?.begin();
  }

  stamp(path: string): Stamp | undefined {
    const { files, rest } = this.find(path);
    if (files !== undefined) return files.stamp(rest);
    return path === "." || this.mounts.has(path) ? FOLDER : undefined;
  }

  list(folder: string): Entry[] {
    if (folder === ".") return Array.from(this.mounts.keys(), (name) => ({ name, kind: "folder" }));
    const { files, rest } = this.find(folder);
    return files?.list(rest) ?? [];
  }

  read(file: string): Uint8Array {
    const { files, rest } = this.find(file);
    if (files === undefined) throw Object.assign(new Error(`there is no ${file}`), { code: "ENOENT" });
    return files.read(rest);
  }

  realPath(path: string): string | undefined {
    if (path === ".") return this.root;
    if (this.mounts.has(path)) return `${this.root}/${path}`;
    const { name, files, rest } = this.find(path);
    const [real, top] = [files?.realPath(rest), files?.realPath(".")];
    if (real === undefined || top === undefined || !isWithin(real, top)) return real;
    return `${this.root}/${name}${real.slice(top.length)}`;
  }

  private find(path: string): { name: string; files: Files | undefined; rest: string } {
    const [name = "", ...rest] = path.split("/");
    return { name, files: this.mounts.get(name), rest: rest.join("/") || "." };
  }
}
