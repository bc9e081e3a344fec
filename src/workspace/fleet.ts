import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import { globRegex } from "../base/values/glob.js";
import { compareText } from "../base/values/python.js";
import type { Attempt, Request } from "./request.js";

/** Told how far a pass over the fleet has come. */
export type Progress = (done: number, total: number) => void;

export interface FleetOptions {
  /** Only the ids that match. */
  readonly glob?: string | undefined;
  readonly progress?: Progress | undefined;
  /** Another state of the tree, whose nodes count too. */
  readonly also?: Request | undefined;
  /** Told of each id that the caller named and that is no node. The loop then passes over it. */
  readonly onAbsent?: ((absence: Diagnostic, id: string) => void) | undefined;
}

/** The error of an id that the caller named, and that neither a file nor a pattern describes. */
export function lacksNode(request: Request, id: string): Diagnostic | undefined {
  const { tree } = request;
  try {
    if (tree.kind === "plain" || tree.nodes().filesOf(id).length > 0 || tree.findNode(id) !== undefined)
      return undefined;
  } catch (error) {
    // Resolving the node reports this.
    if (error instanceof TreeError) return undefined;
    throw error;
  }
  return request.nodeNotFound(id);
}

/** The one loop over many nodes. It owns their selection and the progress, and lets no node's failure stop the rest. */
export class Fleet {
  /** Sorted. */
  readonly ids: readonly string[];
  /** Why `ids` may be short: a folder that cannot be read, or no nodes folder at all. */
  readonly faults: readonly Diagnostic[];

  /** Throws a `TreeError` for a glob that matches nothing, since an empty answer would hide the mistake. */
  constructor(
    private readonly request: Request,
    private readonly options: FleetOptions = {},
  ) {
    const { glob, also } = options;
    const own = request.nodeIds();
    const all = also === undefined ? own : [...new Set([...own, ...also.nodeIds()])].sort(compareText);
    this.faults = [...request.indexFaults(), ...(also?.indexFaults() ?? [])];
    const pattern = glob === undefined ? undefined : globRegex(glob);
    this.ids = pattern === undefined ? all : all.filter((id) => pattern.test(id));
    if (glob === undefined || this.ids.length > 0) return;
    if (all.length === 0) this.requireListed();
    throw fault("node-not-found", `no node matches "${glob}"`, [], request.suggestNode(glob));
  }

  /** Throws a `TreeError` where nothing was listed because of a fault, and not because there is nothing. */
  requireListed(): this {
    if (this.ids.length === 0 && this.faults.length > 0) throw new TreeError(this.faults);
    return this;
  }

  /** Gives each id in turn. */
  *[Symbol.iterator](): Generator<string> {
    const { ids } = this;
    const { progress, onAbsent } = this.options;
    for (const [index, id] of ids.entries()) {
      progress?.(index, ids.length);
      const absence = onAbsent && lacksNode(this.request, id);
      if (absence === undefined) yield id;
      else onAbsent?.(absence, id);
    }
    progress?.(ids.length, ids.length);
  }

  /** Resolves each node in turn, with the request's inputs. A node's faults are in its attempt, and are not thrown. */
  *attempts(): Generator<Attempt> {
    for (const id of this) yield this.request.attempt(id);
  }
}
