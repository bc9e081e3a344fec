import { TreeError } from "../../base/diagnostics/tree-error.js";
import { isWithin } from "../../sources/files.js";
import { type Listing, type Watched, WatchedFile } from "../../sources/watched.js";
import type { Request } from "../../workspace/request.js";

/** What some work depended on. */
export interface Reach<T> {
  readonly result: T;
  /** Whether it read a file that differs on the other side, a missing one included. */
  readonly readsEdit: boolean;
  /** Whether it searched a folder that has other entries there, and so could find other files. */
  readonly searchesEdit: boolean;
  readonly asksQuery: boolean;
}

function spelled({ files, folders, dangling }: Listing): string {
  return JSON.stringify([[...files], [...folders.keys()], [...dangling]]);
}

function alike<State>(
  one: State | TreeError | undefined,
  other: State | TreeError | undefined,
  textOf: (state: State) => string,
): boolean {
  if (one === other) return true;
  if (one === undefined || other === undefined) return false;
  if (one instanceof TreeError) return other instanceof TreeError && one.message === other.message;
  return !(other instanceof TreeError) && textOf(one) === textOf(other);
}

/**
 * Tells which paths of one side differ on the other.
 *
 * A node's result is a function of its inputs, which both sides share, and of the paths that it reads. So if all of
 * those are the same on the other side, the node reads just the same there, and need not be resolved again.
 */
export class Edits {
  /** The settings are read once for all nodes. */
  readonly inSettings: boolean;
  private readonly verdicts = new Map<Watched<unknown>, boolean>();
  private inFleet: boolean | undefined;

  /** Make it before any node is resolved, when the request has read only its settings. */
  constructor(
    readonly request: Request,
    private readonly other: Request,
  ) {
    this.inSettings = request.settings.dialect !== other.settings.dialect || this.inFilesRead();
  }

  watch<T>(work: () => T): Reach<T> {
    const { request } = this;
    const { reads } = request.tree.cache;
    const { queries } = request;
    let readsEdit = false;
    let searchesEdit = false;
    reads.onUse = (watched) => {
      if (readsEdit || !this.differs(watched)) return;
      if (watched instanceof WatchedFile) readsEdit = true;
      else searchesEdit = true;
    };
    try {
      const result = work();
      return { result, readsEdit, searchesEdit, asksQuery: request.queries > queries };
    } finally {
      reads.onUse = undefined;
    }
  }

  inFile(path: string): boolean {
    return this.differs(this.request.tree.cache.file(path));
  }

  /** For a node that has asked a query, which reads every node. */
  inAnyNode(): boolean {
    this.inFleet ??= this.inFilesRead();
    return this.inFleet;
  }

  private inFilesRead(): boolean {
    const { checked } = this.request.tree.cache.reads;
    return checked.some((watched) => watched instanceof WatchedFile && this.differs(watched));
  }

  private differs(watched: Watched<unknown>): boolean {
    let verdict = this.verdicts.get(watched);
    if (verdict === undefined) {
      // Looking at the path reports another use of it, which must not ask again.
      this.verdicts.set(watched, false);
      verdict = !this.isSame(watched);
      this.verdicts.set(watched, verdict);
    }
    return verdict;
  }

  private isSame(watched: Watched<unknown>): boolean {
    const { path } = watched;
    const [here, there] = [this.request.tree.cache, this.other.tree.cache];
    if (watched instanceof WatchedFile) return alike(watched.current(), there.file(path).current(), ({ text }) => text);
    return this.holdsOnlyNodes(path) || alike(here.folder(path).current(), there.folder(path).current(), spelled);
  }

  /** Every node searches these, and is not reached by a new neighbour. Which file is its own is compared apart. */
  private holdsOnlyNodes(folder: string): boolean {
    const { nodesDir, classesDirs, hostPillar } = this.request.settings;
    if (nodesDir === undefined || !isWithin(folder, nodesDir)) return false;
    return ![...classesDirs, hostPillar ?? []].flat().some((root) => root === "." || isWithin(folder, root));
  }
}
