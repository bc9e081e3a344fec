import { isUtf8 } from "node:buffer";
import { SourceFile, startOf } from "../base/diagnostics/source.js";
import { fault, type TreeError } from "../base/diagnostics/tree-error.js";

const UTF8 = new TextDecoder();

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\n(?:.*\n)*?oid sha256:/;
const GIT_CRYPT_HEADING = "\0GITCRYPT\0";

/** Throws a `TreeError` for what a filter of git's keeps in the place of a file. Only a checkout runs those filters. */
function refuseStandIn(file: string, text: string): void {
  if (LFS_POINTER.test(text)) {
    const help =
      'run "git lfs pull" in a checkout; a git source or a revision has only the pointer, so keep it out of LFS';
    throw fault("unreadable-file", `${file} is a pointer of Git LFS, and not the file itself`, [startOf(file)], help);
  }
  if (text.startsWith(GIT_CRYPT_HEADING)) {
    const help =
      'run "git-crypt unlock" in a checkout; a git source or a revision has only the ciphertext, so use SOPS';
    throw fault("unreadable-file", `${file} is encrypted by git-crypt`, [startOf(file)], help);
  }
}

export function decodeFile(file: string, bytes: Uint8Array): SourceFile {
  const source = new SourceFile(file, UTF8.decode(bytes).replace(/\r\n?/g, "\n"));
  refuseStandIn(file, source.text);
  if (isUtf8(bytes)) return source;
  const { line, column } = source.position(Math.max(0, source.text.indexOf("\ufffd")));
  throw fault("encoding", "the file is not UTF-8", [{ file, line, column }], "save it as UTF-8");
}

const REASONS: Readonly<Record<string, string>> = {
  EACCES: "permission is denied",
  ENOENT: "it does not exist",
  EISDIR: "it is a folder",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EROFS: "the file system is read-only",
};

/** Says in words why the file system refused. Any other error is thrown on. */
export function reasonOf(error: unknown): string {
  const { code } = error as NodeJS.ErrnoException;
  if (typeof code !== "string") throw error;
  return REASONS[code] ?? code;
}

export function unreadable(path: string, error: unknown): TreeError {
  return fault("unreadable-file", `${path} cannot be read: ${reasonOf(error)}`, [startOf(path)]);
}

export function danglingLink(path: string): TreeError {
  return fault("unreadable-file", `${path} is a link to nothing`, [startOf(path)], "mend the link, or delete it");
}

/** A slice keeps the whole of its string alive, so a cache keeps a copy of it. */
export function copyOf(slice: string): string {
  return Buffer.from(slice).toString();
}
