import { TreeError } from "../base/diagnostics/tree-error.js";
import { Dependencies, type FileCache } from "./file-cache.js";
import { isWithin } from "./files.js";
import { danglingLink } from "./text.js";
import { EMPTY_LISTING, type Listing } from "./watched.js";

export interface Folder {
  /** From the tree's root. */
  readonly path: string;
  /** The names that lead here from where the walk began. */
  readonly names: readonly string[];
  readonly parent: Folder | undefined;
  readonly listing: Listing;
}

/** The path of a folder's entry, from the tree's root. */
export function pathIn({ path }: Folder, name: string): string {
  return path === "." ? name : `${path}/${name}`;
}

/** One search through folders. It notes those that it looks at, so that its answer can be kept until one changes. */
export class FolderWalk {
  readonly start: Folder;
  /** Folders that could not be looked into. What was not found may be in one of them. */
  readonly faults: TreeError[] = [];
  readonly dependencies: Dependencies = new Dependencies();

  constructor(
    private readonly cache: FileCache,
    path: string,
    /** With `dotFiles`, the walk also sees the names that start with a dot, all but `.git`. */
    private readonly options: { readonly dotFiles?: boolean } = {},
  ) {
    this.start = this.open(path, [], undefined);
  }

  /** Undefined when there is no such folder, or it is a link that would loop. */
  enter(parent: Folder, name: string): Folder | undefined {
    const { folders, dangling } = parent.listing;
    if (dangling.has(name)) this.faults.push(danglingLink(pathIn(parent, name)));
    if (!folders.has(name)) return undefined;
    const target = folders.get(name);
    if (target !== undefined && this.wouldLoop(parent, target)) return undefined;
    return this.open(pathIn(parent, name), [...parent.names, name], parent);
  }

  /** The subfolders whose names pass `wanted`. */
  children(parent: Folder, wanted: (name: string) => boolean = () => true): Folder[] {
    const names = [...parent.listing.folders.keys(), ...parent.listing.dangling];
    return names.filter(wanted).flatMap((name) => this.enter(parent, name) ?? []);
  }

  everyFolder(): Folder[] {
    const all = [this.start];
    for (const folder of all) for (const child of this.children(folder)) all.push(child);
    return all;
  }

  /** Whether a link in `parent` leads to a folder that the walk is already inside. */
  private wouldLoop(parent: Folder, target: string): boolean {
    for (let above: Folder | undefined = parent; above !== undefined; above = above.parent) {
      if (isWithin(this.cache.files.realPath(above.path) ?? "", target)) return true;
    }
    return false;
  }

  private open(path: string, names: readonly string[], parent: Folder | undefined): Folder {
    const watched = this.cache.folder(path, this.options.dotFiles);
    const state = watched.current();
    this.dependencies.add(watched);
    if (state instanceof TreeError) this.faults.push(state);
    return { path, names, parent, listing: state === undefined || state instanceof TreeError ? EMPTY_LISTING : state };
  }
}
