import { posix } from "node:path";
import type { Files, Stamp } from "../../sources/files.js";

function holdSameBytes(path: string, sides: readonly [Files, Files], [one, other]: readonly [Stamp, Stamp]): boolean {
  if (one.object !== undefined && other.object !== undefined) return one.object === other.object;
  return one.size === other.size && Buffer.compare(sides[0].read(path), sides[1].read(path)) === 0;
}

/**
 * Whether two sides differ in a file, or anywhere under a folder: in a name, or in a byte. It stops at the first difference, and
 * takes a path that cannot be read for one. Git keeps no empty folder, so that is the same as none.
 */
export function differUnder(start: string, one: Files, other: Files): boolean {
  const paths = [start];
  /** Links can lead to a folder again. */
  const entered = new Set<string>();
  try {
    for (const path of paths) {
      const [here, there] = [one.stamp(path), other.stamp(path)];
      if (here?.kind === "file" && there?.kind === "file") {
        if (!holdSameBytes(path, [one, other], [here, there])) return true;
        continue;
      }
      if ([here, there].some((stamp) => stamp !== undefined && stamp.kind !== "folder")) return true;
      const realPaths = `${one.realPath(path)}\0${other.realPath(path)}`;
      if (entered.has(realPaths)) continue;
      entered.add(realPaths);
      const entries = [...(here ? one.list(path, true) : []), ...(there ? other.list(path, true) : [])];
      for (const name of new Set(entries.map((entry) => entry.name))) paths.push(posix.join(path, name));
    }
    return false;
  } catch (error) {
    if (error instanceof Error && "code" in error) return true;
    throw error;
  }
}
