import { chmodSync, chownSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fault } from "../../../base/diagnostics/tree-error.js";

export interface Access {
  readonly mode: number;
  /** Only root can give a file away. Anyone else keeps it. */
  readonly owner?: { readonly uid: number; readonly gid: number } | undefined;
}

function change(file: string, action: () => void): void {
  try {
    action();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === undefined) throw error;
    throw fault("invalid-config", `${file} cannot be changed: ${code}`, [], "run this as the owner of its folder");
  }
}

/** Nobody sees the file half written, or more readable than `access` says. Throws a `TreeError`. */
export function replaceFile(file: string, text: string, { mode, owner }: Access): void {
  const draft = `${file}.new`;
  change(file, () => {
    mkdirSync(dirname(file), { recursive: true });
    rmSync(draft, { force: true });
    writeFileSync(draft, text, { mode: 0o600, flag: "wx" });
    if (owner !== undefined && process.getuid?.() === 0) chownSync(draft, owner.uid, owner.gid);
    chmodSync(draft, mode & 0o666);
    renameSync(draft, file);
  });
}

/** Throws a `TreeError`. */
export function removeFile(file: string): void {
  change(file, () => rmSync(file));
}
