import { posix } from "node:path";
import type { SourceFile } from "../base/diagnostics/source.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import type { FileCache } from "../sources/file-cache.js";
import { isWithin, type TreeFile } from "../sources/files.js";
import { unreadable } from "../sources/text.js";
import type { PathKind, TemplateFiles } from "./context.js";

/** The files of a class or a node, whose template names them from the tree's root. */
export function templateFiles(cache: FileCache, template: TreeFile): TemplateFiles {
  return new ReachableFiles(cache, ["."], [template.root], template.path);
}

/** The files of an SLS file at `path`, whose template names them from the first of `folders` that has one. */
export function filesUnder(
  cache: FileCache,
  folders: readonly string[],
  path: string,
  onRead?: (source: SourceFile) => void,
): TemplateFiles {
  return new ReachableFiles(cache, folders, folders, path, onRead);
}

/**
 * The files that a template may reach: those in the tree's root, in its own roots, and in any folder from those down to
 * it. So a linked folder is part of the tree, and its files can include what lies beside them. No other link leads out.
 *
 * Every look goes through the cache, also at a missing path, since the answer depends on its being missing.
 */
class ReachableFiles implements TemplateFiles {
  constructor(
    private readonly cache: FileCache,
    private readonly searched: readonly string[],
    private readonly roots: readonly string[],
    private readonly template: string,
    private readonly onRead?: (source: SourceFile) => void,
  ) {}

  include(path: string): SourceFile | undefined {
    for (const folder of this.searched) {
      const source = this.read(posix.join(path.startsWith("/") ? "/" : folder, path));
      if (source !== undefined) return source;
    }
    return undefined;
  }

  kindOf(path: string): PathKind {
    const kinds = this.searched.map((folder) => this.kindFromRoot(posix.join(folder, path)));
    return kinds.find((kind) => kind === "file") ?? kinds.find((kind) => kind === "folder") ?? "missing";
  }

  kindAt(absolutePath: string): PathKind {
    return this.kindFromRoot(this.fromRoot(absolutePath));
  }

  fileAt(absolutePath: string): SourceFile | undefined {
    return this.read(this.fromRoot(absolutePath));
  }

  /** As the cache knows it: a root that the settings name by an absolute path goes by that path. */
  private fromRoot(absolutePath: string): string {
    const path = posix.resolve(absolutePath);
    const isInAbsoluteRoot = this.roots.some((root) => root.startsWith("/") && isWithin(path, root));
    return isInAbsoluteRoot ? path : posix.relative(this.cache.files.root, path) || ".";
  }

  private read(path: string): SourceFile | undefined {
    const source = this.isReachable(path) ? this.cache.read(path) : undefined;
    if (source !== undefined) this.onRead?.(source);
    return source;
  }

  private kindFromRoot(path: string): PathKind {
    if (!this.isReachable(path)) return "outside";
    if (this.cache.folder(path).current() !== undefined) return "folder";
    // A file that cannot be read as text is still there.
    return this.cache.file(path).current() === undefined ? "missing" : "file";
  }

  private isReachable(path: string): boolean {
    const { files } = this.cache;
    try {
      const realPath = files.realPath(path);
      if (realPath === undefined)
        return !/^\.\.(?:\/|$)|^\//.test(path) || this.roots.some((root) => isWithin(path, root));
      const holdsIt = (folder: string): boolean => isWithin(realPath, files.realPath(folder) ?? "\0");
      return holdsIt(".") || this.roots.some(holdsIt) || this.foldersDownToTemplate().some(holdsIt);
    } catch (error) {
      throw error instanceof TreeError ? error : unreadable(path, error);
    }
  }

  private foldersDownToTemplate(): string[] {
    const folders: string[] = [];
    const isBelowRoot = (folder: string): boolean =>
      this.roots.some((root) => (root === "." ? !/^[./]/.test(folder) : folder.startsWith(`${root}/`)));
    for (let folder = posix.dirname(this.template); isBelowRoot(folder); folder = posix.dirname(folder)) {
      folders.push(folder);
    }
    return folders;
  }
}
