import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** The first of these paths that is taken, even by a link to nothing. */
export function firstPresent(folder: string, paths: readonly string[]): string | undefined {
  return paths.map((path) => join(folder, path)).find((path) => lstatSync(path, { throwIfNoEntry: false }));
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
