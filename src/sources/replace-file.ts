import { chmodSync, chownSync, renameSync, rmSync, writeFileSync } from "node:fs";

export interface FileAccess {
  readonly mode: number;
  /** Only root can give a file away. Anyone else keeps it. */
  readonly owner?: { readonly uid: number; readonly gid: number } | undefined;
}

/**
 * Nobody sees the file half written, or more readable than `access` says.
 * write-file-atomic does not notice a short write, so on a full disk it puts a truncated file in the place of a good one.
 */
export function replaceFile(file: string, content: string | Uint8Array, { mode, owner }: FileAccess): void {
  const draft = `${file}.${process.pid}.new`;
  try {
    rmSync(draft, { force: true });
    writeFileSync(draft, content, { mode: 0o600, flag: "wx" });
    if (owner !== undefined && process.getuid?.() === 0) chownSync(draft, owner.uid, owner.gid);
    chmodSync(draft, mode & 0o666);
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
  }
}
