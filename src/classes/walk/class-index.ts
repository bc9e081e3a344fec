import type { Cache } from "../../base/caches.js";
import { closest, didYouMean } from "../../base/diagnostics/suggest.js";
import { globRegex } from "../../base/values/glob.js";
import { compareText } from "../../base/values/python.js";
import type { ClassFile, ClassFiles, Search } from "../../model/tree.js";
import type { Dependencies, FileCache } from "../../sources/file-cache.js";
import { type Folder, FolderWalk, pathIn } from "../../sources/folder-walk.js";
import { withoutAnyEnding, wrongEndingHelp, YAML_ENDINGS } from "./file-names.js";

interface KeptSearch<T> extends Search<T> {
  readonly dependencies: readonly Dependencies[];
}

/** Gives a walk from a root, which the search then depends on. */
type WalkOpener = (root: string) => FolderWalk;

/** `a/b` and `a.b.init` both name the class `a.b`. */
export function canonicalName(written: string): string {
  const dotted = written.includes("/") ? written.replaceAll("/", ".") : written;
  return dotted.endsWith(".init") ? dotted.slice(0, -".init".length) : dotted;
}

/** Finds classes by name. It lists only the folders that could hold one, so a request depends on few of them. */
export class ClassIndex implements ClassFiles {
  private readonly files: Cache<string, KeptSearch<ClassFile>>;
  /** The answers to globs, and suggestions. */
  private readonly names: Cache<string, KeptSearch<string>>;

  /** The first of `roots` that has a class wins. */
  constructor(
    private readonly cache: FileCache,
    private readonly roots: readonly string[],
  ) {
    this.files = cache.caches.create("class index");
    this.names = cache.caches.create("class index");
  }

  /** Every file of one root that spells a canonical name, the preferred one first. */
  find(name: string): Search<ClassFile> {
    return (
      this.kept(this.files, name) ?? this.search(this.files, name, (walkFrom) => this.firstSpellings(name, walkFrom))
    );
  }

  /** The files in later roots that `find` passes over. */
  shadowed(name: string): ClassFile[] {
    const winner = this.find(name).found[0]?.root;
    const later = winner === undefined ? [] : this.roots.slice(this.roots.indexOf(winner) + 1);
    return later.flatMap((root) => this.spellings(new FolderWalk(this.cache, root), name));
  }

  /** The names that a glob matches: as a dotted file, then as a file in folders, then as a folder's init. */
  match(glob: string): Search<string> {
    const key = `glob ${glob}`;
    return this.kept(this.names, key) ?? this.search(this.names, key, (walkFrom) => this.matches(glob, walkFrom));
  }

  /** Every class file, less those that an earlier root shadows. */
  all(): Search<ClassFile> {
    // No class has this name.
    const key = "\0";
    return this.kept(this.files, key) ?? this.search(this.files, key, (walkFrom) => this.unshadowed(walkFrom));
  }

  /** Help for a name that no file spells. It looks at the whole tree. */
  suggest(name: string): string | undefined {
    const key = `help ${name}`;
    const search =
      this.kept(this.names, key) ?? this.search(this.names, key, (walkFrom) => this.helpFor(name, walkFrom));
    return search.found[0];
  }

  /** Help for a glob that matches nothing: the same glob, with its first part that is no glob mended. */
  suggestGlob(glob: string): string | undefined {
    const parts = glob.split(".");
    const fixed = parts.findIndex((part) => /[*?[]/.test(part));
    const starts = new Set(this.all().found.map(({ name }) => name.split(".").slice(0, fixed).join(".")));
    const near = closest(parts.slice(0, fixed).join("."), starts);
    return near === undefined ? undefined : `did you mean "${[near, ...parts.slice(fixed)].join(".")}"?`;
  }

  private firstSpellings(name: string, walkFrom: WalkOpener): ClassFile[] {
    for (const root of this.roots) {
      const walk = walkFrom(root);
      const files = this.spellings(walk, name);
      // A folder that cannot be read may hold the class, so a later root must not stand in for it.
      if (files.length > 0 || walk.faults.length > 0) return files;
    }
    return [];
  }

  private spellings(walk: FolderWalk, name: string): ClassFile[] {
    if (name !== canonicalName(name)) return [];
    const files = this.spell(walk, walk.start, `${name}.init`);
    if (files.length < 2) return files;
    const inFolders = name.replaceAll(".", "/");
    const forms = [name, inFolders, `${inFolders}/init`];
    const rank = ({ path, folders }: ClassFile): number => {
      const fileName = path.slice(path.lastIndexOf("/") + 1);
      const form = forms.indexOf([...folders, this.stemOf(fileName)].join("/"));
      const ending = YAML_ENDINGS.findIndex((each) => fileName.endsWith(each));
      return YAML_ENDINGS.length * (form < 0 ? forms.length : form) + ending;
    };
    const isInit = ({ path }: ClassFile): number => Number(/[./]init$/.test(this.stemOf(path) ?? ""));
    return files.sort((one, other) => rank(one) - rank(other) || isInit(one) - isInit(other));
  }

  /** The files under `folder` whose path spells `name`, with or without its last `.init`. Any dot may be a folder's end. */
  private spell(walk: FolderWalk, folder: Folder, name: string, found: ClassFile[] = []): ClassFile[] {
    for (const stem of name === "init" ? [name] : [name.slice(0, -".init".length), name]) {
      for (const ending of YAML_ENDINGS) {
        if (folder.listing.files.has(stem + ending)) found.push(classFile(walk, folder, stem, ending));
      }
    }
    for (let dot = name.indexOf("."); dot >= 0; dot = name.indexOf(".", dot + 1)) {
      const inner = walk.enter(folder, name.slice(0, dot));
      if (inner !== undefined) this.spell(walk, inner, name.slice(dot + 1), found);
    }
    return found;
  }

  private matches(glob: string, walkFrom: WalkOpener): string[] {
    const segments = glob.split(".").map((segment) => globRegex(segment));
    const last = segments.at(-1) ?? /^/;
    const dotted: ClassFile[][] = [];
    const inFolders: ClassFile[][] = [];
    const inits: ClassFile[][] = [];
    for (const walk of this.roots.map(walkFrom)) {
      const descend = (folders: readonly Folder[], segment: RegExp): Folder[] =>
        folders.flatMap((folder) => walk.children(folder, (name) => segment.test(name)));
      const parents = segments.slice(0, -1).reduce(descend, [walk.start]);
      dotted.push(this.filesIn(walk, walk.start, globRegex(glob)));
      for (const folder of parents) inFolders.push(this.filesIn(walk, folder, last));
      for (const folder of descend(parents, last)) inits.push(this.filesIn(walk, folder, /^init$/));
    }
    const sortedNames = (files: ClassFile[][]): string[] =>
      files
        .flat()
        .map(({ name }) => name)
        .sort(compareText);
    return [...new Set([dotted, inFolders, inits].flatMap(sortedNames))];
  }

  private unshadowed(walkFrom: WalkOpener): ClassFile[] {
    const taken = new Set<string>();
    return this.roots.map(walkFrom).flatMap((walk) => {
      const all = walk.everyFolder().flatMap((folder) => this.filesIn(walk, folder));
      const files = all.filter(({ name }) => !taken.has(name));
      for (const { name } of files) taken.add(name);
      return files;
    });
  }

  private helpFor(name: string, walkFrom: WalkOpener): string[] {
    const names: string[] = [];
    let misnamed: string | undefined;
    for (const walk of this.roots.map(walkFrom)) {
      for (const folder of walk.everyFolder()) {
        for (const file of folder.listing.files) {
          const stem = this.stemOf(file);
          const spelled = nameOf(folder, stem ?? withoutAnyEnding(file));
          if (stem !== undefined) names.push(spelled);
          else if (spelled === name) misnamed ??= wrongEndingHelp(pathIn(folder, file));
        }
      }
    }
    const bare = this.stemOf(name);
    if (bare !== undefined && names.includes(bare)) return [`leave out the ending: "${bare}"`];
    const help = misnamed ?? didYouMean(name, names);
    return help === undefined ? [] : [help];
  }

  private filesIn(walk: FolderWalk, folder: Folder, stems: RegExp = /^/): ClassFile[] {
    return [...folder.listing.files].flatMap((file) => {
      const stem = this.stemOf(file);
      return stem !== undefined && stems.test(stem) ? [classFile(walk, folder, stem, file.slice(stem.length))] : [];
    });
  }

  /** A file's name less its ending. Undefined for a file that is no class. */
  private stemOf(fileName: string): string | undefined {
    const ending = YAML_ENDINGS.find((each) => fileName.endsWith(each));
    return ending === undefined ? undefined : fileName.slice(0, -ending.length);
  }

  private kept<T>(cache: Cache<string, KeptSearch<T>>, key: string): Search<T> | undefined {
    const known = cache.get(key);
    return known?.dependencies.every((each) => each.stillHold()) ? known : undefined;
  }

  private search<T>(cache: Cache<string, KeptSearch<T>>, key: string, look: (walkFrom: WalkOpener) => T[]): Search<T> {
    const walks: FolderWalk[] = [];
    const found = look((root) => {
      const walk = new FolderWalk(this.cache, root);
      walks.push(walk);
      return walk;
    });
    const dependencies = walks.map((walk) => walk.dependencies);
    const folders = dependencies.reduce((sum, { size }) => sum + size, 0);
    const bytes = 500 + 2 * key.length + 300 * found.length + 16 * folders;
    return cache.set(key, { found, faults: walks.flatMap(({ faults }) => faults), dependencies }, bytes);
  }
}

function nameOf({ names }: Folder, stem: string): string {
  return canonicalName([...names, stem].join("."));
}

function classFile(walk: FolderWalk, folder: Folder, stem: string, ending: string): ClassFile {
  const path = pathIn(folder, stem + ending);
  return { name: nameOf(folder, stem), root: walk.start.path, path, folders: folder.names };
}
