import type { TreeError } from "../base/diagnostics/tree-error.js";

/** What tells one state of a file or folder from the next. */
export interface Stamp {
  readonly kind: "file" | "folder" | "other";
  readonly device: number;
  readonly inode: number;
  readonly size: number;
  /** The inode's change time in milliseconds, which no program can set back. */
  readonly changed: number;
  /** A git blob's id. Files with equal ids hold equal bytes. */
  readonly object?: string | undefined;
}

export interface Entry {
  readonly name: string;
  readonly kind: "file" | "folder" | "link";
}

/**
 * Where a tree's files come from: a folder, or a git revision. Paths use `/` and are relative to the root, which is
 * `"."`; only the settings can give an absolute one. Every method follows links, and throws an `Error` with a `code`
 * when it is refused.
 */
export interface Files {
  /** Names the root in messages. */
  readonly root: string;
  /** The commit that the files come from, if none of them can change. */
  readonly revision?: string | undefined;
  /** What git could not give. The engine would blame the nodes that need it, and that is not their fault. */
  readonly failure?: TreeError | undefined;
  /** Called before each request. */
  begin(): void;
  /** Undefined when nothing is there. */
  stamp(path: string): Stamp | undefined;
  /** Leaves out the names that start with a dot, or with `withDotNames` only `.git`. */
  list(folder: string, withDotNames?: boolean): Entry[];
  read(file: string): Uint8Array;
  /** The path with no links in it, starting with `/`. Undefined when nothing is there. */
  realPath(path: string): string | undefined;
}

/** A file of a tree. */
export interface TreeFile {
  /** The folder that it was found under: one of the classes folders, say. */
  readonly root: string;
  /** As `Files` takes it, and as diagnostics show it. It starts with `root`. */
  readonly path: string;
}

export function isListed(name: string, withDotNames: boolean): boolean {
  return withDotNames ? name !== ".git" : !name.startsWith(".");
}

export function isWithin(realPath: string, realFolder: string): boolean {
  return realPath === realFolder || realPath.startsWith(realFolder === "/" ? "/" : `${realFolder}/`);
}
