import { didYouMean } from "../diagnostics/suggest.js";
import type { TreeError } from "../diagnostics/tree-error.js";
import { type FileCache, YAML_ENDING } from "../sources/file-cache.js";
import { type Folder, FolderWalk } from "../sources/folder-walk.js";
import { globRegex } from "../values/glob.js";
import { compareText } from "../values/python.js";
import { withoutAnyEnding, wrongEndingHelp } from "./node-index.js";

export interface ClassFile {
  readonly name: string;
  readonly path: string;
  /** The folders from the classes folder down to the file. */
  readonly folders: readonly string[];
}

/** What a search found, and the folders that it could not look into. */
export interface Search<T> {
  readonly found: readonly T[];
  readonly faults: readonly TreeError[];
}

interface KeptSearch<T> extends Search<T> {
  readonly walk: FolderWalk;
}

/** `a/b` and `a.b.init` both name the class `a.b`. */
export function canonicalName(written: string): string {
  const dotted = written.includes("/") ? written.replaceAll("/", ".") : written;
  return dotted.endsWith(".init") ? dotted.slice(0, -".init".length) : dotted;
}

function classFile({ path, names }: Folder, fileName: string): ClassFile {
  const name = canonicalName([...names, fileName.replace(YAML_ENDING, "")].join("."));
  return { name, path: `${path}/${fileName}`, folders: names };
}

function yamlFiles(folder: Folder, stem: RegExp = /^/): ClassFile[] {
  return [...folder.listing.files]
    .filter((name) => YAML_ENDING.test(name) && stem.test(name.replace(YAML_ENDING, "")))
    .map((name) => classFile(folder, name));
}

/** Finds classes by name. It lists only the folders that could hold one, so a request depends on few of them. */
export class ClassIndex {
  private readonly byName = new Map<string, KeptSearch<ClassFile>>();
  private readonly byGlob = new Map<string, KeptSearch<string>>();
  private everything: KeptSearch<ClassFile> | undefined;
  private suggestions = new Map<string, string | undefined>();

  constructor(
    private readonly cache: FileCache,
    private readonly folder: string,
  ) {}

  /** Every file that spells a canonical name, the preferred one first. */
  find(name: string): Search<ClassFile> {
    return this.search(this.byName, name, (walk) => {
      const files = [name, `${name}.init`].flatMap((spelling) => spell(walk, walk.start, spelling));
      if (name !== canonicalName(name)) return [];
      const forms = [name, name.replaceAll(".", "/"), `${name.replaceAll(".", "/")}/init`];
      const rank = ({ path }: ClassFile): number => {
        const form = forms.indexOf(path.slice(this.folder.length + 1).replace(YAML_ENDING, ""));
        return 2 * (form < 0 ? forms.length : form) + Number(path.endsWith(".yaml"));
      };
      return files.sort((one, other) => rank(one) - rank(other));
    });
  }

  /** The names that a glob matches: as a dotted file, then as a file in folders, then as a folder's init. */
  match(glob: string): Search<string> {
    return this.search(this.byGlob, glob, (walk) => {
      const segments = glob.split(".").map(globRegex);
      const descend = (folders: readonly Folder[], segment: RegExp): Folder[] =>
        folders.flatMap((folder) => walk.children(folder, (name) => segment.test(name)));
      const parents = segments.slice(0, -1).reduce(descend, [walk.start]);
      const last = segments.at(-1) ?? /^/;
      const forms = [
        yamlFiles(walk.start, globRegex(glob)),
        parents.flatMap((folder) => yamlFiles(folder, last)),
        descend(parents, last).flatMap((folder) => yamlFiles(folder, /^init$/)),
      ];
      return [...new Set(forms.flatMap((files) => files.map(({ name }) => name).sort(compareText)))];
    });
  }

  all(): Search<ClassFile> {
    if (!this.everything?.walk.stillHolds()) {
      const walk = new FolderWalk(this.cache, this.folder);
      this.everything = { walk, found: walk.everyFolder().flatMap((folder) => yamlFiles(folder)), faults: walk.faults };
      this.suggestions = new Map();
    }
    return this.everything;
  }

  suggest(name: string): string | undefined {
    const { found } = this.all();
    if (this.suggestions.size > 1000) this.suggestions.clear();
    if (!this.suggestions.has(name)) {
      const bare = name.replace(YAML_ENDING, "");
      const names = found.map((file) => file.name);
      const ending = bare !== name && names.includes(bare) ? `leave out the ending: "${bare}"` : undefined;
      this.suggestions.set(name, ending ?? this.misnamed(name) ?? didYouMean(name, names));
    }
    return this.suggestions.get(name);
  }

  private misnamed(name: string): string | undefined {
    for (const folder of new FolderWalk(this.cache, this.folder).everyFolder()) {
      for (const file of folder.listing.files) {
        const stem = withoutAnyEnding(file);
        if (classFile(folder, stem).name === name) return wrongEndingHelp(`${folder.path}/${file}`);
      }
    }
    return undefined;
  }

  private search<T>(kept: Map<string, KeptSearch<T>>, key: string, look: (walk: FolderWalk) => T[]): Search<T> {
    const known = kept.get(key);
    if (known?.walk.stillHolds()) return known;
    const walk = new FolderWalk(this.cache, this.folder);
    const search = { walk, found: look(walk), faults: walk.faults };
    // Names can come from grains, so keeping the misses would let minions fill the memory.
    if (search.found.length > 0) kept.set(key, search);
    else kept.delete(key);
    return search;
  }
}

/** The files under `folder` whose path spells `name`, where any of its dots may be a folder's end. */
function spell(walk: FolderWalk, folder: Folder, name: string): ClassFile[] {
  const files = [`${name}.yml`, `${name}.yaml`].filter((file) => folder.listing.files.has(file));
  const found = files.map((file) => classFile(folder, file));
  for (let dot = name.indexOf("."); dot >= 0; dot = name.indexOf(".", dot + 1)) {
    const inner = walk.enter(folder, name.slice(0, dot));
    if (inner !== undefined) found.push(...spell(walk, inner, name.slice(dot + 1)));
  }
  return found;
}
