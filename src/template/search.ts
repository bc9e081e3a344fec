import { posix } from "node:path";
import type { SourceFile } from "../base/diagnostics/source.js";
import type { Inputs } from "./inputs.js";

/** How one render finds the files that its tags name. */
export interface FileSearch {
  /** For a user whose file was not found. */
  readonly advice: string;
  find(name: string, from: SourceFile): SourceFile | undefined;
  /** What the file that was just found sees as its own place. */
  moduleVariables(): Iterable<readonly [string, string]>;
}

function leavesRoot(path: string): boolean {
  return /^(?:\.\.)?(?:\/|$)/.test(path);
}

/** Finds nothing at a normalised path that can only be a folder's. */
function fileAt(inputs: Inputs, path: string): SourceFile | undefined {
  return /(?:^|\/)\.{0,2}$|\0/.test(path) ? undefined : inputs.file(path);
}

/** SaltClass looks only beside the class or node file, even for what an included file includes, so that comes first. */
export class SaltClassSearch implements FileSearch {
  readonly advice: string =
    "a file is looked for beside this one, then from the tree's root, and never outside the tree";

  constructor(
    private readonly inputs: Inputs,
    private readonly file: string,
  ) {}

  find(name: string, from: SourceFile): SourceFile | undefined {
    for (const folder of [posix.dirname(this.file), posix.dirname(from.file), "."]) {
      const path = posix.join(folder, name);
      // Only a class that is outside the root may look there. The files then judge how far.
      if (leavesRoot(path) && !leavesRoot(this.file)) continue;
      const source = fileAt(this.inputs, path);
      if (source) return source;
    }
    return undefined;
  }

  moduleVariables(): Iterable<readonly [string, string]> {
    return [];
  }
}

/**
 * Salt's `SaltCacheLoader`, with its quirks, since they decide which file a minion gets:
 *
 * - A name that starts with `./` or `../` is taken from `tpldir`, and any other from the roots.
 * - There is one `tpldir` for the whole render. Loading a file by a name from the roots moves it to that file's folder,
 *   and it does not move back.
 * - Jinja2 remembers files by name, so a name that is used again finds the same file, and moves nothing.
 */
export class PillarSearch implements FileSearch {
  readonly advice: string =
    'a name is looked for in the pillar roots. One that starts with "./" or "../" is taken from the folder of the last file that was loaded by its full name, or else of the SLS file';
  private readonly byName = new Map<string, SourceFile>();
  private place: { readonly tplfile: string; readonly tpldir: string; readonly tpldot: string } | undefined;

  constructor(private readonly inputs: Inputs) {}

  find(name: string): SourceFile | undefined {
    const known = this.byName.get(name);
    if (known) return known;
    const isRelative = /^\.\.?(?:\/|$)/.test(name);
    const folder = isRelative ? (this.place?.tpldir ?? this.inputs.variable("tpldir")) : folderOf(name);
    if (typeof folder !== "string") return undefined;
    const path = posix.normalize(isRelative ? `${folder}/${name}` : name);
    if (leavesRoot(path)) return undefined;
    // Salt moves there even if the file turns out to be missing.
    this.place = { tplfile: name, tpldir: folder || ".", tpldot: folder.replaceAll("/", ".") };
    const source = fileAt(this.inputs, path);
    if (source) this.byName.set(name, source);
    return source;
  }

  moduleVariables(): Iterable<readonly [string, string]> {
    return Object.entries(this.place ?? {});
  }
}

/** Python's `os.path.dirname`, which is empty for a bare name. */
function folderOf(name: string): string {
  return name.includes("/") ? posix.dirname(name) : "";
}
