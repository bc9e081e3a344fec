import { posix } from "node:path";
import type { Cache } from "../base/caches.js";
import type { SourceFile } from "../base/diagnostics/source.js";
import type { TreeError } from "../base/diagnostics/tree-error.js";
import { globRegex, isGlob } from "../base/values/glob.js";
import { compareText } from "../base/values/python.js";
import type { Dependencies, FileCache } from "../sources/file-cache.js";
import { type Folder, FolderWalk, pathIn } from "../sources/folder-walk.js";
import { globFiles } from "../sources/glob-files.js";

export const TOP_FILE = "top.sls";

/** An SLS file, by the name that Salt lists it under. */
export interface ListedSls {
  readonly name: string;
  /** The path is from the tree's root. */
  readonly path: string;
}

export interface FoundSls {
  readonly name: string;
  readonly source: SourceFile;
  readonly isInit: boolean;
}

/** A file that a name may stand for. */
interface SlsCandidate extends ListedSls {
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

/**
 * fast-glob's patterns for the SLS files whose names may start with `prefix`. Each dot in it is a folder, or else Salt
 * lists the file and then fails to find it. Where a character is special to fast-glob, any will do.
 */
function patternsFor(prefix: string): string[] {
  if (prefix === "") return ["**/*.sls"];
  const parts = prefix.replace(/[^\w.-]/g, "*").split(".");
  if (parts.slice(0, -1).includes("")) return [];
  return parts.flatMap((_, index) => {
    const start = [...parts.slice(0, index), `${parts.slice(index).join(".")}*`].join("/").replace(/\*+/g, "*");
    return [`${start}.sls`, `${start}/**/*.sls`];
  });
}

/** Salt takes a link to nothing for a file, and so passes over it. */
class SlsWalk extends FolderWalk {
  override enter(parent: Folder, name: string): Folder | undefined {
    return parent.listing.dangling.has(name) ? undefined : super.enter(parent, name);
  }
}

/** One entry of `pillar_roots` or `file_roots`: a name, and the folders that are searched for it in order. */
export class Environment {
  private readonly candidates: Cache<string, readonly SlsCandidate[]>;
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
    const sls = folder && this.find(slsName(folder === "." ? path : path.slice(folder.length + 1)));
    return sls && sls.source.file === path ? sls : undefined;
  }

  /** The listed names that a name or a glob matches, sorted. Throws a `TreeError`. */
  matching(pattern: string): readonly string[] {
    if (!isGlob(pattern)) return this.find(pattern)?.name === pattern ? [pattern] : [];
    const known = this.globs.get(pattern);
    if (known?.dependencies.every((each) => each.stillHold())) return known.names;
    const regex = globRegex(pattern);
    const { files, walks } = this.list(pattern.replace(/[*?[].*/s, ""));
    const [fault] = walks.flatMap(({ faults }) => faults);
    if (fault !== undefined) throw fault;
    const names = [...new Set(files.map(({ name }) => name))].filter((name) => regex.test(name)).sort(compareText);
    const dependencies = walks.map((walk) => walk.dependencies);
    const bytes = 2 * pattern.length + 80 * names.length + dependencies.reduce((sum, { size }) => sum + 16 * size, 0);
    return this.globs.set(pattern, { names, dependencies }, bytes).names;
  }

  /** Every SLS file, the top included, and the folders that could not be looked into. */
  all(): { readonly found: ListedSls[]; readonly faults: TreeError[] } {
    const { files, walks } = this.list("");
    return { found: files, faults: walks.flatMap(({ faults }) => faults) };
  }

  private candidatesFor(name: string): readonly SlsCandidate[] {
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

  /** Looks only into the folders that can hold a name that starts with `prefix`. */
  private list(prefix: string): { readonly files: ListedSls[]; readonly walks: FolderWalk[] } {
    const walks = this.folders.map((folder) => new SlsWalk(this.cache, folder));
    const files = walks.flatMap((walk) =>
      globFiles(walk, patternsFor(prefix)).map((path) => ({ name: slsName(path), path: pathIn(walk.start, path) })),
    );
    return { files, walks };
  }
}

/**
 * A list of roots with each glob spelt out, as Salt does when it reads its configuration. Salt takes the matches in the
 * order of the disk, and here they are sorted. What was looked at is added to `dependencies`.
 */
export function expandRoots(cache: FileCache, roots: readonly string[], dependencies: Dependencies[] = []): string[] {
  return roots.flatMap((root) => {
    const segments = root.split("/");
    const at = segments.findIndex(isGlob);
    if (at < 0) return [root];
    const walk = new SlsWalk(cache, segments.slice(0, at).join("/") || (at === 0 ? "." : "/"));
    dependencies.push(walk.dependencies);
    let folders = [walk.start];
    for (const regex of segments.slice(at).map(globRegex)) {
      folders = folders.flatMap((folder) => walk.children(folder, (name) => regex.test(name)));
    }
    if (walk.faults[0] !== undefined) throw walk.faults[0];
    return folders.map(({ path }) => path).sort(compareText);
  });
}
