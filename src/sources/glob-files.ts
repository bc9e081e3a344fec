import type { Options } from "fast-glob";
import { library } from "../base/libraries/library.js";
import { compareText } from "../base/values/python.js";
import type { Folder, FolderWalk } from "./folder-walk.js";

/** fast-glob takes a backslash in a name for a separator, so it is shown this character, which no name can hold. */
const BACKSLASH = "\0";

const no = (): boolean => false;

/** The walk has followed the links already. */
const NO_OTHER_KIND = { isSymbolicLink: no, isBlockDevice: no, isCharacterDevice: no, isFIFO: no, isSocket: no };

function entryOf(name: string, isFolder: boolean): object {
  const kinds = { isFile: (): boolean => !isFolder, isDirectory: (): boolean => isFolder };
  return { name: name.replaceAll("\\", BACKSLASH), ...kinds, ...NO_OTHER_KIND };
}

/** As much of `node:fs` as fast-glob calls. Its top is the start of the walk. */
function fileSystemOf(walk: FolderWalk): Options["fs"] {
  const namesIn = (path: string): string[] => path.replaceAll(BACKSLASH, "\\").split("/").filter(Boolean);
  const folders = new Map<string, Folder | undefined>([["", walk.start]]);
  const folderAt = (names: readonly string[]): Folder | undefined => {
    const key = names.join("/");
    if (!folders.has(key)) {
      const parent = folderAt(names.slice(0, -1));
      folders.set(key, parent && walk.enter(parent, names.at(-1) ?? ""));
    }
    return folders.get(key);
  };
  const readdirSync = (path: string): object[] => {
    const listing = folderAt(namesIn(path))?.listing;
    if (listing === undefined) return [];
    // A link to nothing is offered as a folder, so that the walk notes it if a pattern leads into it.
    const subfolders = [...listing.folders.keys(), ...listing.dangling].map((name) => entryOf(name, true));
    return [...Array.from(listing.files, (name) => entryOf(name, false)), ...subfolders];
  };
  const lstatSync = (path: string): object => {
    const names = namesIn(path);
    const name = names.pop() ?? "";
    return entryOf(name, !folderAt(names)?.listing.files.has(name));
  };
  return { readdirSync, lstatSync } as unknown as Options["fs"];
}

/**
 * The files that match fast-glob's patterns, sorted, as paths from the start of the walk. It reads a revision or unsaved
 * files as it does a folder, and follows links, except those that would loop. The walk says whether names with a dot count.
 */
export function globFiles(walk: FolderWalk, patterns: readonly string[], ignore: readonly string[] = []): string[] {
  const paths = library("fast-glob").sync([...patterns], {
    cwd: "/",
    dot: true,
    ignore: [...ignore],
    fs: fileSystemOf(walk),
  });
  return paths.map((path) => path.replaceAll(BACKSLASH, "\\")).sort(compareText);
}
