import { didYouMean } from "../../base/diagnostics/suggest.js";
import type { TreeError } from "../../base/diagnostics/tree-error.js";
import { compareText } from "../../base/values/python.js";
import type { FileCache } from "../../sources/file-cache.js";
import type { TreeFile } from "../../sources/files.js";
import { FolderWalk, pathIn } from "../../sources/folder-walk.js";
import { withoutAnyEnding, wrongEndingHelp, YAML_ENDING } from "./file-names.js";

export interface NodeFile extends TreeFile {
  /** The path under the nodes folder, less the ending. */
  readonly stem: string;
}

/** Gives the id of the node in a file, from the folders on the way to it and its name less the ending. */
export type NodeNaming = (folders: readonly string[], stem: string) => string;

/** Every node's file, as of one look at the nodes folder. */
export class NodeIndex {
  private readonly walk: FolderWalk;
  private readonly byId = new Map<string, NodeFile[]>();
  private readonly otherFiles: { readonly name: string; readonly path: string }[] = [];
  private sortedIds: readonly string[] | undefined;

  constructor(cache: FileCache, root: string, idOf: NodeNaming) {
    this.walk = new FolderWalk(cache, root);
    for (const folder of this.walk.everyFolder()) {
      const folders = folder.names.map((name) => `${name}/`).join("");
      for (const name of folder.listing.files) {
        const path = pathIn(folder, name);
        const stem = name.replace(YAML_ENDING, "");
        if (stem === name) {
          this.otherFiles.push({ name, path });
          continue;
        }
        const id = idOf(folder.names, stem);
        this.byId.set(id, [...this.filesOf(id), { root, path, stem: folders + stem }]);
      }
    }
  }

  /** Roughly what it weighs. */
  get bytes(): number {
    return 1000 + 300 * (this.byId.size + this.otherFiles.length);
  }

  /** Folders that could not be read, and may hold more nodes. */
  get faults(): readonly TreeError[] {
    return this.walk.faults;
  }

  stillHolds(): boolean {
    return this.walk.dependencies.stillHold();
  }

  ids(): readonly string[] {
    this.sortedIds ??= [...this.byId.keys()].sort(compareText);
    return this.sortedIds;
  }

  filesOf(id: string): readonly NodeFile[] {
    return this.byId.get(id) ?? [];
  }

  /** Help for an id that has no file. */
  suggest(id: string): string | undefined {
    const misnamed = this.otherFiles.find(({ name }) => name === id || withoutAnyEnding(name) === id);
    if (misnamed !== undefined) return wrongEndingHelp(misnamed.path);
    const bare = id.replace(YAML_ENDING, "");
    const completed = this.ids().find((known) => known === bare || known.startsWith(`${id}.`));
    const shortened = this.filesOf(id.replace(/\..*/s, ""))[0];
    if (completed === undefined && shortened !== undefined) {
      return `a node's file is named by the whole minion id: rename ${shortened.path} to ${id}.yml`;
    }
    return completed === undefined ? didYouMean(id, this.ids()) : `did you mean "${completed}"?`;
  }
}
