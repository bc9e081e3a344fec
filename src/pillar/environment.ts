import { posix } from "node:path";
import type { Cache } from "../base/caches.js";
import type { SourceFile } from "../base/diagnostics/source.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import { globRegex, isGlob } from "../base/values/glob.js";
import { compareText } from "../base/values/python.js";
import type { Dependencies, FileCache } from "../sources/file-cache.js";
import { isWithin } from "../sources/files.js";
import { FolderWalk, pathIn } from "../sources/folder-walk.js";
import { unreadable } from "../sources/text.js";

export const TOP_FILE = "top.sls";

/** An SLS file, by the name that Salt lists it under. */
export interface ListedSls {
  readonly name: string;
  /** From the tree's root. */
  readonly path: string;
}

export interface FoundSls {
  readonly name: string;
  readonly source: SourceFile;
  readonly isInit: boolean;
}

/** A file that a name may stand for. */
interface Candidate extends ListedSls {
  readonly isInit: boolean;
}

/** The names that a glob matched, for as long as the folders stay the same. */
interface GlobMatches {
  readonly names: readonly string[];
  readonly dependencies: readonly Dependencies[];
}

/** `a/b.sls` and `a/b/init.sls` are both `a.b`. */
function slsName(path: string): string {
  return path.replace(/(?:\/init)?\.sls$/, "").replaceAll("/", ".");
}

/** One entry of `pillar_roots`: a name, and the folders that are searched for it in order. */
export class Environment {
  private readonly candidates: Cache<string, readonly Candidate[]>;
  private readonly globs: Cache<string, GlobMatches>;

  constructor(
    readonly name: string,
    /** From the tree's root. */
    readonly folders: readonly string[],
    private readonly cache: FileCache,
  ) {
    this.candidates = cache.caches.create("SLS names");
    this.globs = cache.caches.create("SLS names");
  }

  /** The file at `path` in the first folder that has one. Throws a `TreeError` if it cannot be read. */
  read(path: string): SourceFile | undefined {
    for (const folder of this.folders) {
      const source = this.cache.read(posix.join(folder, path));
      if (source !== undefined) return source;
    }
    return undefined;
  }

  /** `a/b.sls` in any folder comes before `a/b/init.sls` in any. Throws a `TreeError`. */
  find(name: string): FoundSls | undefined {
    for (const { path, name: listedName, isInit } of this.candidates.get(name) ?? this.candidatesFor(name)) {
      const source = this.cache.read(path);
      if (source !== undefined) return { name: listedName, source, isInit };
    }
    return undefined;
  }

  /** The SLS file at a path from the tree's root, if it lies in this environment. Throws a `TreeError`. */
  at(path: string): FoundSls | undefined {
    const folder = this.folders.find((each) => each === "." || path.startsWith(`${each}/`));
    const found = folder && this.find(slsName(folder === "." ? path : path.slice(folder.length + 1)));
    return found && found.source.file === path ? found : undefined;
  }

  /** The listed names that a name or a glob matches, sorted. Throws a `TreeError`. */
  matching(pattern: string): readonly string[] {
    if (!isGlob(pattern)) return this.find(pattern)?.name === pattern ? [pattern] : [];
    const known = this.globs.get(pattern);
    if (known?.dependencies.every((each) => each.stillHold())) return known.names;
    const regex = globRegex(pattern);
    const { found, walks } = this.list(pattern.replace(/[*?[].*/s, ""));
    const [fault] = walks.flatMap(({ faults }) => faults);
    if (fault !== undefined) throw fault;
    const names = [...new Set(found.map(({ name }) => name))].filter((name) => regex.test(name)).sort(compareText);
    const dependencies = walks.map((walk) => walk.dependencies);
    const bytes = 2 * pattern.length + 80 * names.length + dependencies.reduce((sum, { size }) => sum + 16 * size, 0);
    return this.globs.set(pattern, { names, dependencies }, bytes).names;
  }

  /** Every SLS file, the top included, and the folders that could not be looked into. */
  all(): { readonly found: ListedSls[]; readonly faults: TreeError[] } {
    const { found, walks } = this.list("");
    return { found, faults: walks.flatMap(({ faults }) => faults) };
  }

  /** What the template in `file` gets when it imports `path`. No link may lead it out of the tree. */
  imported(path: string, file: string): SourceFile | undefined {
    const { files } = this.cache;
    try {
      const source = this.read(path);
      const real = source && files.realPath(source.file);
      if (real === undefined) return undefined;
      const holds = (folder: string): boolean => {
        const realFolder = files.realPath(folder);
        return realFolder !== undefined && isWithin(real, realFolder);
      };
      return [...this.folders, ".", ...this.foldersDownTo(file)].some(holds) ? source : undefined;
    } catch (error) {
      throw error instanceof TreeError ? error : unreadable(path, error);
    }
  }

  private candidatesFor(name: string): readonly Candidate[] {
    // With every dot made a slash, no name can climb out of a folder.
    const stem = name.replace(/[./\\]+/g, "/").replace(/^\//, "");
    const paths = stem === "" || stem.includes("\0") ? [] : [`${stem}.sls`, posix.join(stem, "init.sls")];
    const candidates = paths.flatMap((path) =>
      this.folders.map((folder) => ({
        name: slsName(path),
        path: posix.join(folder, path),
        isInit: path.endsWith("/init.sls"),
      })),
    );
    return this.candidates.set(name, candidates, candidates.length * (200 + 4 * name.length));
  }

  /** A linked folder is part of the tree, so its files may import what lies beside them. */
  private foldersDownTo(file: string): string[] {
    const folders: string[] = [];
    let folder = posix.dirname(file);
    for (; !this.folders.includes(folder) && folder !== posix.dirname(folder); folder = posix.dirname(folder)) {
      folders.push(folder);
    }
    return folders;
  }

  /** Looks only into the folders that can hold a name that starts with `prefix`. */
  private list(prefix: string): { readonly found: ListedSls[]; readonly walks: FolderWalk[] } {
    const found: ListedSls[] = [];
    const walks = this.folders.map((folder) => new FolderWalk(this.cache, folder));
    for (const walk of walks) {
      const folders = [walk.start];
      for (const folder of folders) {
        for (const file of folder.listing.files) {
          if (!file.endsWith(".sls")) continue;
          found.push({ name: slsName([...folder.names, file].join("/")), path: pathIn(folder, file) });
        }
        // Salt takes a link to nothing for a file, and so passes over it.
        for (const name of folder.listing.folders.keys()) {
          const dotted = [...folder.names, name].join(".");
          const isWanted = dotted.startsWith(prefix) || prefix.startsWith(`${dotted}.`);
          const child = isWanted ? walk.enter(folder, name) : undefined;
          if (child !== undefined) folders.push(child);
        }
      }
    }
    return { found, walks };
  }
}
