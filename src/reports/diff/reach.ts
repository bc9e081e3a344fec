/**
 * Which nodes an edit can reach. It is told from each node's walk, which loads its files and merges nothing, and so
 * costs a fraction of resolving it.
 *
 * A node that is known in full reads just what its walk read, and other nodes' exports if it holds a query. Of one that
 * is partly unknown we cannot be so sure, and any doubt counts as an edit:
 * - where an unknown value may have chosen a file, the node may read any file of the tree;
 * - where it only fills in a value, that value may still be a query.
 */

import { isError } from "../../base/diagnostics/diagnostic.js";
import { lacksNode } from "../../workspace/fleet.js";
import type { Request } from "../../workspace/request.js";
import { type Contact, Edits } from "./edits.js";

/** What one node's walk on one side tells. A file that it may have read, had it been known in full, counts as read. */
interface Footprint extends Contact {
  readonly mayQuery: boolean;
  readonly mayExport: boolean;
  /** A broken node fails a query, though it exports nothing. */
  readonly isBroken: boolean;
}

class Footprints {
  readonly edits: Edits;
  private readonly byId = new Map<string, Footprint>();

  constructor(
    private readonly request: Request,
    other: Request,
  ) {
    this.edits = new Edits(request, other);
  }

  of(id: string): Footprint {
    const footprint = this.byId.get(id) ?? this.walk(id);
    this.byId.set(id, footprint);
    return footprint;
  }

  /** The paths of a node's own files, as one text. */
  filesOf(id: string): string {
    const { tree } = this.request;
    const files = tree.kind === "classes" ? tree.nodes().filesOf(id) : [];
    return files.map(({ path }) => path).join("\n");
  }

  private walk(id: string): Footprint {
    const { request } = this;
    const hasNode = lacksNode(request, id) === undefined;
    // A minion with no node still has Salt's own pillar.
    const { result, readsEdit, searchesEdit } = this.edits.watch(
      () => (hasNode ? request.start(id) : request.attemptWithoutNode(id)).resolution,
    );
    const hierarchy = result?.hierarchy;
    if (result === undefined || hierarchy === undefined) {
      return { readsEdit, searchesEdit, mayQuery: false, mayExport: false, isBroken: hasNode };
    }
    const { tree, settings } = request;
    const folders = [".", ...tree.folders, settings.hostPillar ?? []].flat();
    const isPartial = hierarchy.gaps.length > 0;
    return {
      readsEdit: readsEdit || (hierarchy.mayReadMore && this.edits.areUnder(folders)),
      searchesEdit,
      mayQuery: hierarchy.mayQuery || (isPartial && tree.kind === "classes"),
      mayExport: hierarchy.mayExport,
      isBroken: result.diagnostics.some(isError),
    };
  }
}

export class Reach {
  private readonly before: Footprints;
  private readonly after: Footprints;
  private inExports: boolean | undefined;

  /** Make it before any node is resolved. `everyId` lists the nodes of both sides, which a query may read. */
  constructor(
    before: Request,
    after: Request,
    private readonly everyId: readonly string[],
  ) {
    this.before = new Footprints(before, after);
    this.after = new Footprints(after, before);
  }

  /** False only if the node's pillar is surely the same on both sides. It walks the new side alone. */
  mayChange(id: string): boolean {
    return this.touchesFilesOf(id) || (this.after.of(id).mayQuery && this.touchesExports());
  }

  /** Whether an edit may be among what the node reads. A new file in a folder that it only searches is not. */
  mayReadEdit(id: string): boolean {
    if (this.touchesSettings) return true;
    const sides = [this.after.of(id), this.before.of(id)];
    return sides.some(({ readsEdit, mayQuery }) => readsEdit || (mayQuery && this.touchesExports()));
  }

  /** Whether any state file or served file differs, whichever nodes read it. */
  get touchesStates(): boolean {
    const { edits } = this.after;
    return this.touchesSettings || edits.areUnder(edits.stateFolders);
  }

  /** Runs work on the new side, and tells how it met the edit. */
  watch<T>(work: () => T): Contact & { readonly result: T } {
    const watched = this.after.edits.watch(work);
    return { ...watched, readsEdit: watched.readsEdit || this.touchesSettings };
  }

  private get touchesSettings(): boolean {
    return this.before.edits.inSettings || this.after.edits.inSettings;
  }

  private touchesFilesOf(id: string): boolean {
    if (this.touchesSettings || this.before.filesOf(id) !== this.after.filesOf(id)) return true;
    const { readsEdit, searchesEdit } = this.after.of(id);
    return readsEdit || searchesEdit;
  }

  private touchesExports(): boolean {
    this.inExports ??= this.everyId.some((id) => {
      if (!this.touchesFilesOf(id)) return false;
      const [old, now] = [this.before.of(id), this.after.of(id)];
      // A new file in a folder that the node only searches can still break it, by making a class ambiguous.
      const differs = this.touchesSettings || old.readsEdit || now.readsEdit || old.isBroken !== now.isBroken;
      return differs && [old, now].some(({ mayExport, isBroken }) => mayExport || isBroken);
    });
    return this.inExports;
  }
}
