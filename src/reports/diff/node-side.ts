import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { ResolvedNode } from "../../workspace/node.js";
import type { Attempt, Request } from "../../workspace/request.js";
import { Edits, type Reach } from "./edits.js";
import { Unread } from "./unread.js";

/** One node on one side. */
export class NodeSide {
  readonly attempt: Attempt;
  readonly node: ResolvedNode | undefined;

  constructor(
    private readonly reach: Reach<Attempt>,
    private readonly side: SideReader,
  ) {
    this.attempt = reach.result;
    this.node = reach.result.node;
  }

  get isAbsent(): boolean {
    return this.attempt.diagnostics[0]?.code === "node-not-found";
  }

  /** Whether the node surely resolves to the same on the other side. */
  get isOutOfReach(): boolean {
    const { readsEdit, searchesEdit, asksQuery } = this.reach;
    const isWhole = this.node !== undefined && this.gaps().length === 0;
    return isWhole && !readsEdit && !searchesEdit && !asksQuery;
  }

  /** What could not be known of it. */
  gaps(): readonly Diagnostic[] {
    return this.attempt.resolution?.hierarchy?.gaps ?? [];
  }

  mayReadEdit(): boolean {
    const { edits, unread } = this.side;
    if (edits.inSettings || this.reach.readsEdit) return true;
    if (this.reach.asksQuery && edits.inAnyNode()) return true;
    const hierarchy = this.attempt.resolution?.hierarchy;
    return hierarchy !== undefined && unread.mayHoldEdit(hierarchy);
  }
}

/** Resolves the nodes of one side, and notes for each whether it reads what differs on the other. */
export class SideReader {
  readonly edits: Edits;
  readonly unread: Unread;

  constructor(
    readonly request: Request,
    other: Request,
  ) {
    this.edits = new Edits(request, other);
    this.unread = new Unread(this.edits);
  }

  read(id: string): NodeSide {
    const reach = this.edits.watch(() => this.request.attempt(id));
    return new NodeSide(reach, this);
  }

  /** The paths of a node's own files, as one text. */
  filesOf(id: string): string {
    const files = this.request.tree.nodes().filesOf(id);
    return files.map(({ path }) => path).join("\n");
  }
}
