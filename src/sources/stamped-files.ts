import type { Stamp } from "./files.js";
import { FolderFiles } from "./folder-files.js";
import { reasonOf } from "./text.js";

/** A folder on the disk that can tell whether anything that was looked at in it has changed since. */
export class StampedFiles extends FolderFiles {
  /** The first stamp of each path, or why it had none. */
  private readonly seen = new Map<string, Stamp | string | undefined>();

  override stamp(path: string): Stamp | undefined {
    try {
      const stamp = super.stamp(path);
      if (!this.seen.has(path)) this.seen.set(path, stamp);
      return stamp;
    } catch (error) {
      if (!this.seen.has(path)) this.seen.set(path, reasonOf(error));
      throw error;
    }
  }

  /** Gives the paths that have changed. If there are any, it forgets all, since all will be looked at again. */
  takeChanges(): string[] {
    this.begin();
    const changed = [...this.seen].filter(([path, stamp]) => !isSame(stamp, this.look(path))).map(([path]) => path);
    if (changed.length > 0) this.seen.clear();
    return changed;
  }

  private look(path: string): Stamp | string | undefined {
    try {
      return super.stamp(path);
    } catch (error) {
      return reasonOf(error);
    }
  }
}

function isSame(one: Stamp | string | undefined, other: Stamp | string | undefined): boolean {
  if (typeof one !== "object" || typeof other !== "object") return one === other;
  return one.inode === other.inode && one.changed === other.changed && one.size === other.size;
}
