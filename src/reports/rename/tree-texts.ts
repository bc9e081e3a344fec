/** Every file that could name a key or a class, whether or not a node reads it, with the part that it plays. */

import { posix } from "node:path";
import { SourceFile } from "../../base/diagnostics/source.js";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import type { Hierarchy } from "../../model/hierarchy.js";
import { expandRoots, TOP_FILE } from "../../pillar/environment.js";
import { PillarWalk } from "../../pillar/walk.js";
import { FolderWalk, pathIn } from "../../sources/folder-walk.js";
import { hasStates, stateTreeOf } from "../../workspace/highstate.js";
import type { Request } from "../../workspace/request.js";
import { type FolderKind, kindOfFile, WrittenFile } from "../written/written-file.js";

/** Other files count only if a node has read them, since a pillar's root may be a whole repository. */
const TREE_FILE = /\.(?:ya?ml|sls|jinja2?|j2)$/;

export class TreeTexts {
  private readonly folders = new Map<string, FolderKind>();
  private readonly tops = new Set<string>();

  constructor(private readonly request: Request) {
    const { tree, settings } = request;
    for (const folder of expandRoots(tree.cache, [...settings.fileRoots.values()].flat())) {
      this.folders.set(folder.replace(/\/?[^/]*__env__.*/, "") || ".", "state");
    }
    if (tree.kind === "classes") for (const folder of tree.folders) this.folders.set(folder, "class");
    else {
      for (const { folders } of tree.roots.environments().byName.values()) {
        for (const folder of folders) this.addPillar(folder, tree.settings.topFile);
      }
    }
  }

  /** Learns where a node's top files are, and the plain pillar that stands in for Salt's own. */
  addNode(hierarchy: Hierarchy | undefined): void {
    const host = hierarchy?.hostPillar;
    if (host instanceof PillarWalk) {
      for (const { folders } of host.minion.environments.inUse)
        for (const folder of folders) this.addPillar(folder, TOP_FILE);
    }
    for (const walk of [hierarchy, host])
      if (walk instanceof PillarWalk) for (const file of walk.topFiles) this.tops.add(file);
  }

  /** Throws a `TreeError` for a folder or a file that cannot be read, since it may hold the name. */
  all(): WrittenFile[] {
    const { request } = this;
    const { cache } = request.tree;
    const sources = new Set(hasStates(request) ? stateTreeOf(request).sources() : []);
    for (const [root, kind] of this.folders) {
      if (kind === "state") continue;
      const walk = new FolderWalk(cache, root);
      const paths = walk
        .everyFolder()
        .flatMap((folder) => [...folder.listing.files].map((name) => pathIn(folder, name)));
      if (walk.faults.length > 0) throw new TreeError(walk.faults.flatMap(({ diagnostics }) => diagnostics));
      for (const path of paths) if (TREE_FILE.test(path)) cache.read(path);
    }
    for (const watched of [...cache.reads.checked]) {
      const state = watched.current();
      if (state instanceof SourceFile) sources.add(state);
    }
    return [...sources].map((source) => this.textOf(source));
  }

  private addPillar(folder: string, topFile: string): void {
    this.folders.set(folder, "pillar");
    this.tops.add(posix.join(folder, topFile));
  }

  private textOf(source: SourceFile): WrittenFile {
    const { tree } = this.request;
    const { file } = source;
    // One root may lie inside another, as `states/` does in a plain pillar whose root is the repository.
    const [[, kind] = []] = [...this.folders]
      .filter(([folder]) => folder === "." || file.startsWith(`${folder}/`))
      .sort(([one], [other]) => other.length - one.length);
    return new WrittenFile(source, kindOfFile(tree, file, kind, this.tops.has(file)), tree);
  }
}
