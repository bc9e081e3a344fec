import { posix } from "node:path";
import { TreeError } from "../../base/diagnostics/tree-error.js";
import { ENVIRONMENT_MARK } from "../../sources/environment-mark.js";
import { type Files, isWithin } from "../../sources/files.js";
import { type Listing, type Watched, WatchedFile, WatchedFolder } from "../../sources/watched.js";
import type { Request } from "../../workspace/request.js";
import { differUnder } from "./folder-edits.js";

/** How some work met the paths that differ on the other side. */
export interface Contact {
  /** It read a file that differs, or looked for a file or a folder that only one side has. */
  readonly readsEdit: boolean;
  /** It searched a folder that has other entries there, and so could find other files. */
  readonly searchesEdit: boolean;
}

type Verdict = "same" | "other entries" | "differs";

function spelled({ files, folders, dangling }: Listing): string {
  return JSON.stringify([[...files], [...folders.keys()], [...dangling]]);
}

function compareStates<State>(
  one: State | TreeError | undefined,
  other: State | TreeError | undefined,
  compare: (one: State, other: State) => Verdict,
): Verdict {
  if (one === other) return "same";
  if (one === undefined || other === undefined) return "differs";
  if (one instanceof TreeError) return other instanceof TreeError && one.message === other.message ? "same" : "differs";
  return other instanceof TreeError ? "differs" : compare(one, other);
}

/**
 * Tells which paths of one side differ on the other.
 *
 * A node's result is a function of its inputs, which both sides share, and of the paths that it reads. So if all of
 * those are the same on the other side, the node reads just the same there, and gets the same.
 */
export class Edits {
  /** The settings are read once for all nodes. */
  readonly inSettings: boolean;
  /** The folders that hold the states of every environment. */
  readonly stateFolders: readonly string[];
  private readonly verdicts = new Map<Watched<unknown>, Verdict>();
  private readonly byFolder = new Map<string, boolean>();

  /** Make it before any node is resolved, when the request has read only its settings. */
  constructor(
    private readonly request: Request,
    private readonly other: Request,
  ) {
    const roots = [...request.settings.fileRoots.values()].flat();
    this.stateFolders = roots.map((root) => posix.dirname(`${`${root}/`.split(ENVIRONMENT_MARK)[0]}x`));
    const isEditedFile = (watched: Watched<unknown>): boolean =>
      watched instanceof WatchedFile && this.verdictOn(watched) !== "same";
    this.inSettings =
      request.settings.dialect !== other.settings.dialect || request.tree.cache.reads.checked.some(isEditedFile);
  }

  /** Runs `work`, and notes what it reads. */
  watch<T>(work: () => T): Contact & { readonly result: T } {
    const { reads } = this.request.tree.cache;
    let readsEdit = false;
    let searchesEdit = false;
    reads.onUse = (watched) => {
      const verdict = readsEdit ? "same" : this.verdictOn(watched);
      if (verdict === "differs") readsEdit = true;
      if (verdict === "other entries") searchesEdit = true;
    };
    try {
      const result = work();
      return { result, readsEdit, searchesEdit };
    } finally {
      reads.onUse = undefined;
    }
  }

  /** Whether anything at all differs in these folders, whether or not a node is known to read it. */
  areUnder(folders: readonly string[]): boolean {
    const sides = [this.request, this.other].map(({ tree }) => tree.cache.files) as [Files, Files];
    return folders.some((folder) => {
      const differs = this.byFolder.get(folder) ?? differUnder(folder, ...sides);
      this.byFolder.set(folder, differs);
      return differs;
    });
  }

  private verdictOn(watched: Watched<unknown>): Verdict {
    let verdict = this.verdicts.get(watched);
    if (verdict === undefined) {
      // Looking at the path reports another use of it, which must not ask again.
      this.verdicts.set(watched, "same");
      verdict = this.compare(watched);
      this.verdicts.set(watched, verdict);
    }
    return verdict;
  }

  private compare(watched: Watched<unknown>): Verdict {
    const { path } = watched;
    const [here, there] = [this.request.tree.cache, this.other.tree.cache];
    if (watched instanceof WatchedFolder) {
      if (this.holdsOnlyNodes(path)) return "same";
      return compareStates(watched.current(), there.folder(path, watched.withDotNames).current(), (one, other) =>
        spelled(one) === spelled(other) ? "same" : "other entries",
      );
    }
    // A minion gets a served file byte for byte, and the cache keeps only text, with its line endings made alike.
    const isServed = this.stateFolders.some((folder) => folder === "." || isWithin(path, folder));
    if (isServed && differUnder(path, here.files, there.files)) return "differs";
    return compareStates(here.file(path).current(), there.file(path).current(), (one, other) =>
      one.text === other.text ? "same" : "differs",
    );
  }

  /** Every node searches these, and is not reached by a new neighbour. Which file is its own is compared apart. */
  private holdsOnlyNodes(folder: string): boolean {
    const { tree } = this.request;
    if (tree.kind === "plain" || !isWithin(folder, tree.settings.nodesDir)) return false;
    const { classesDirs, hostPillar, fileRoots } = tree.settings;
    return ![...classesDirs, hostPillar ?? [], ...fileRoots.values()]
      .flat()
      .some((root) => root === "." || isWithin(folder, root));
  }
}
