import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Dialect } from "../../../model/tree.js";
import { DIALECTS } from "../../../workspace/dialects.js";

/**
 * What stands in the way of a new tree. Any part of another tree does, and not only a file of the same name:
 * `strict: true` and an example node would change what that tree's minions get.
 */
export function obstaclesIn(folder: string, paths: readonly string[]): string[] {
  const marks = Object.values(DIALECTS).flatMap(({ marks }: Dialect) => marks);
  const candidates = new Set(["classes", "nodes", ...marks, ...paths].map((path) => join(folder, path)));
  return [...candidates].filter((path) => lstatSync(path, { throwIfNoEntry: false }) !== undefined);
}

/** Writes all of the files or, if one fails, none: half a tree would be an obstacle to the next try. */
export function writeTree(folder: string, files: Readonly<Record<string, string>>): void {
  const made: string[] = [];
  try {
    for (const [name, text] of Object.entries(files)) {
      const path = join(folder, name);
      const newFolder = mkdirSync(dirname(path), { recursive: true });
      if (newFolder !== undefined) made.push(newFolder);
      writeFileSync(path, text, { flag: "wx" });
      made.push(path);
    }
  } catch (error) {
    for (const path of made) rmSync(path, { recursive: true, force: true });
    throw error;
  }
}
