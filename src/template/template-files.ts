import { posix } from "node:path";
import type { SourceFile } from "../base/diagnostics/source.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import type { FileCache } from "../sources/file-cache.js";
import { isWithin, type TreeFile } from "../sources/files.js";
import { unreadable } from "../sources/text.js";
import type { TemplateFiles } from "./context.js";

/**
 * The files that a template may include: those in the tree's root, and those in any folder from its own root down to
 * it. So a linked folder of classes is part of the tree, and its classes can include what lies beside them.
 */
export function templateFiles(cache: FileCache, template: TreeFile): TemplateFiles {
  const { files } = cache;

  function mayInclude(realPath: string): boolean {
    const isIn = (folder: string): boolean => isWithin(realPath, files.realPath(folder) ?? "\0");
    let folder = posix.dirname(template.path);
    while (!isIn(folder)) {
      if (folder.length <= template.root.length) return isIn(".");
      folder = posix.dirname(folder);
    }
    return true;
  }

  function include(path: string): SourceFile | undefined {
    const realPath = files.realPath(path);
    // A missing file is read too, since the answer depends on its being missing.
    const isMissingInTree = realPath === undefined && (!/^\.\.\/|^\//.test(path) || isWithin(path, template.root));
    if (isMissingInTree) cache.file(path).current();
    return realPath !== undefined && mayInclude(realPath) ? cache.read(path) : undefined;
  }

  return {
    include(path: string): SourceFile | undefined {
      try {
        return include(path);
      } catch (error) {
        throw error instanceof TreeError ? error : unreadable(path, error);
      }
    },
  };
}
