import { didYouMean } from "../diagnostics/suggest.js";
import type { TreeError } from "../diagnostics/tree-error.js";
import type { Settings } from "../engine/settings.js";
import { type FileCache, YAML_ENDING } from "../sources/file-cache.js";
import { FolderWalk } from "../sources/folder-walk.js";
import { compareText } from "../values/python.js";

export interface NodeFile {
  readonly path: string;
  /** The path under the nodes folder, less the ending. */
  readonly stem: string;
}

/** What a misnamed file would be called: `a.sls`, `a.YML` and `a.yml.txt` all give `a`. */
export function withoutAnyEnding(name: string): string {
  return name.replace(/(\.ya?ml)?\.[^.]*$/i, "");
}

/** Help for a file that would be the one asked for, but for its ending. */
export function wrongEndingHelp(path: string): string {
  return `${path} is not read: a file's name must end in .yml or .yaml`;
}

/** Every node's file, as of one look at the nodes folder. */
export class NodeIndex {
  private readonly walk: FolderWalk;
  private readonly byId = new Map<string, NodeFile[]>();
  private readonly otherFiles: { readonly name: string; readonly path: string }[] = [];
  private sortedIds: readonly string[] | undefined;

  constructor(cache: FileCache, { nodesDir, composeNodeNames }: Settings) {
    this.walk = new FolderWalk(cache, nodesDir);
    for (const { path, names, listing } of this.walk.everyFolder()) {
      const prefix = composeNodeNames && !names[0]?.startsWith("_") ? names.map((name) => `${name}.`).join("") : "";
      const folder = names.map((name) => `${name}/`).join("");
      for (const name of listing.files) {
        const stem = name.replace(YAML_ENDING, "");
        const file = { path: `${path}/${name}`, stem: folder + stem };
        if (stem === name) this.otherFiles.push({ name, path: file.path });
        else this.byId.set(prefix + stem, [...this.filesOf(prefix + stem), file]);
      }
    }
  }

  stillHolds(): boolean {
    return this.walk.stillHolds();
  }

  /** Folders that could not be read, and may hold more nodes. */
  get faults(): readonly TreeError[] {
    return this.walk.faults;
  }

  ids(): readonly string[] {
    this.sortedIds ??= [...this.byId.keys()].sort(compareText);
    return this.sortedIds;
  }

  filesOf(id: string): readonly NodeFile[] {
    return this.byId.get(id) ?? [];
  }

  suggest(id: string): string | undefined {
    const misnamed = this.otherFiles.find(({ name }) => name === id || withoutAnyEnding(name) === id);
    if (misnamed !== undefined) return wrongEndingHelp(misnamed.path);
    const completed = this.ids().find((known) => known.startsWith(`${id}.`) || id.replace(YAML_ENDING, "") === known);
    return completed === undefined ? didYouMean(id, this.ids()) : `did you mean "${completed}"?`;
  }
}
