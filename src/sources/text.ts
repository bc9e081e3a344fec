import { SourceFile, startOf } from "../base/diagnostics/source.js";
import { fault, type TreeError } from "../base/diagnostics/tree-error.js";

const UTF8 = new TextDecoder("utf-8", { fatal: true });

export function decodeFile(file: string, bytes: Uint8Array): SourceFile {
  try {
    return new SourceFile(file, UTF8.decode(bytes).replace(/\r\n?/g, "\n"));
  } catch {
    const lossy = new SourceFile(file, new TextDecoder().decode(bytes).replace(/\r\n?/g, "\n"));
    const { line, column } = lossy.position(Math.max(0, lossy.text.indexOf("\ufffd")));
    throw fault("encoding", "the file is not UTF-8", [{ file, line, column }], "save it as UTF-8");
  }
}

const REASONS: Readonly<Record<string, string>> = {
  EACCES: "permission is denied",
  ENOENT: "it does not exist",
  EISDIR: "it is a folder",
};

/** For an error from the file system. Anything else is thrown on. */
export function unreadable(path: string, error: unknown): TreeError {
  const { code } = error as NodeJS.ErrnoException;
  if (typeof code !== "string") throw error;
  return fault("unreadable-file", `${path} cannot be read: ${REASONS[code] ?? code}`, [startOf(path)]);
}

export function danglingLink(path: string): TreeError {
  return fault("unreadable-file", `${path} is a link to nothing`, [startOf(path)], "mend the link, or delete it");
}
