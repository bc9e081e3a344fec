import { posix } from "node:path";
import type { SourceFile } from "../../base/diagnostics/source.js";
import type { Value } from "../../base/values/value.js";
import { dirname } from "../salt/functions/paths.js";

/** Gives the file at a normalised path. */
type FileAtPath = (path: string) => SourceFile | undefined;

/** How one render finds the files that its tags name. */
export interface FileSearch {
  /** For a user whose file was not found. */
  advice(names: readonly string[], from: SourceFile): string;
  find(name: string, from: SourceFile): SourceFile | undefined;
  /** What the file that was just found sees as its own location. */
  moduleVariables(): Iterable<readonly [string, string]>;
}

function leavesRoot(path: string): boolean {
  return /^(?:\.\.)?(?:\/|$)/.test(path);
}

function listed(paths: Iterable<string>): string {
  return Array.from(paths, (path) => path.slice(0, 200)).join(" or ");
}

/** Finds nothing at a normalised path that can only be a folder's. */
function fileAt(include: FileAtPath, path: string): SourceFile | undefined {
  return /(?:^|\/)\.{0,2}$|\0/.test(path) ? undefined : include(path);
}

/** SaltClass looks only beside the class or node file, even for what an included file includes, so that comes first. */
export class SaltClassSearch implements FileSearch {
  constructor(
    private readonly include: FileAtPath,
    private readonly file: string,
  ) {}

  find(name: string, from: SourceFile): SourceFile | undefined {
    for (const path of this.pathsFor(name, from)) {
      const source = fileAt(this.include, path);
      if (source) return source;
    }
    return undefined;
  }

  moduleVariables(): Iterable<readonly [string, string]> {
    return [];
  }

  advice(names: readonly string[], from: SourceFile): string {
    const paths = new Set(names.flatMap((name) => this.pathsFor(name, from)));
    const rule = "a file is looked for beside this one, then from the tree's root, and never outside the tree";
    return paths.size === 0 ? rule : `there is no ${listed(paths)}: ${rule}`;
  }

  private pathsFor(name: string, from: SourceFile): string[] {
    const paths = [posix.dirname(this.file), posix.dirname(from.file), "."].map((folder) => posix.join(folder, name));
    // Only a class that is outside the root may look there. The files then judge how far.
    return paths.filter((path) => !leavesRoot(path) || leavesRoot(this.file));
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
export class SaltSearch implements FileSearch {
  private readonly byName = new Map<string, SourceFile>();
  /** The path that each name which found nothing stood for. */
  private readonly missing = new Map<string, string>();
  private location: { readonly tplfile: string; readonly tpldir: string; readonly tpldot: string } | undefined;

  constructor(
    private readonly include: FileAtPath,
    /** Gives the `tpldir` of the file that is being rendered. */
    private readonly firstFolder: () => Value | undefined,
    private readonly roots: "pillar roots" | "file roots",
  ) {}

  advice(names: readonly string[]): string {
    const { roots } = this;
    const paths = new Set(names.flatMap((name) => this.missing.get(name) ?? []));
    const outcome = paths.size === 0 ? `no name can lead out of the ${roots}` : `the ${roots} have no ${listed(paths)}`;
    if (!names.some(isRelative)) return `${outcome}; a name is taken from there, unless it starts with "./" or "../"`;
    return `${outcome}; "./" is the folder of the last file that was loaded by its full name, or else of the SLS file`;
  }

  find(name: string): SourceFile | undefined {
    const known = this.byName.get(name);
    if (known) return known;
    const folder = isRelative(name) ? (this.location?.tpldir ?? this.firstFolder()) : dirname(name);
    if (typeof folder !== "string") return undefined;
    const path = posix.normalize(isRelative(name) ? `${folder}/${name}` : name);
    if (leavesRoot(path)) return undefined;
    // Salt moves there even if the file turns out to be missing.
    this.location = { tplfile: name, tpldir: folder || ".", tpldot: folder.replaceAll("/", ".") };
    const source = fileAt(this.include, path);
    if (source) this.byName.set(name, source);
    else this.missing.set(name, path);
    return source;
  }

  moduleVariables(): Iterable<readonly [string, string]> {
    return Object.entries(this.location ?? {});
  }
}

function isRelative(name: string): boolean {
  return /^\.\.?(?:\/|$)/.test(name);
}
