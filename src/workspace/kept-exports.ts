/**
 * Every node's exports, for queries. They are kept from one request to the next, and each node's are worked out again
 * only when something that they were made from has changed: one of its files, or what its templates were told.
 */

import type { Cache } from "../base/caches.js";
import { type Diagnostic, isError } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { sizeOf } from "../base/values/size.js";
import type { Exported, Exporter, Peers } from "../model/exports.js";
import type { Hierarchy } from "../model/hierarchy.js";
import type { Resolution } from "../model/resolution.js";
import type { Tree } from "../model/tree.js";
import type { FileCache } from "../sources/file-cache.js";
import { Fleet } from "./fleet.js";
import { PathStates } from "./path-states.js";
import type { Request } from "./request.js";

/** A node's walk weighs some 40 KB, so only up to this size of fleet does a request hold them for its later queries. */
const MOST_WALKS = 1000;

const NOTHING: Exported = { errors: [] };

/** What a node's exports rest on. A `moment` is the clock, or a failure that may pass with no change to any file. */
type Basis = "files" | "inputs" | "moment";

/** What is known of one node's exports. It is far smaller than the node's walk, which is not kept. */
interface NodeExports {
  /** Its own files, which a move to another folder changes. */
  readonly files: string;
  readonly environment: string | undefined;
  readonly errors: readonly Diagnostic[];
  /** It is undefined for a node that exports nothing. */
  readonly byPath: Map<string, Exported> | undefined;
  /** The numbers, in `PathStates`, of all that its walk read. */
  readonly paths: Uint32Array;
  basis: Basis;
  bytes: number;
}

interface FleetExports {
  readonly tree: Tree;
  /** What the request asked for, as far as that changes an export. */
  readonly mode: string;
  readonly paths: PathStates;
  readonly nodes: Map<string, NodeExports>;
  inputsVersion: string | undefined;
  /** The ids and the node files that there were when `answers` began. */
  ids: readonly string[];
  index: object | undefined;
  answers: Cache<string, Exported>;
  bytes: number;
}

function mayPass({ code }: Diagnostic): boolean {
  return code === "decrypt" || code === "salt-function";
}

function basisOf(hierarchy: Hierarchy | undefined, errors: readonly Diagnostic[], hasPillar: boolean): Basis {
  const visits = [...(hierarchy?.hostPillar?.visits ?? []), ...(hierarchy?.visits ?? [])];
  if (errors.some(mayPass) || visits.some(({ rendering }) => rendering?.isVolatile)) return "moment";
  // A template that failed has left no rendering.
  const hasTemplate = errors.length > 0 || visits.some(({ rendering }) => rendering !== undefined);
  return hasTemplate || hasPillar || hierarchy?.hostPillar !== undefined ? "inputs" : "files";
}

function nodeFiles({ tree }: Request, id: string): string {
  const files = tree.kind === "classes" ? tree.nodes().filesOf(id) : [];
  return files.map(({ path }) => path).join("\0");
}

function sameIds(one: readonly string[], other: readonly string[]): boolean {
  return one === other || (one.length === other.length && one.every((id, index) => id === other[index]));
}

/** One request's view of the other nodes. It walks a node only when a query comes to it. */
class RequestPeers implements Peers {
  readonly answers: Cache<string, Exported>;
  private listed: readonly Exporter[] | undefined;
  private readonly walks = new Map<string, Resolution>();
  private lastWalk: { readonly id: string; readonly resolution: Resolution } | undefined;

  constructor(
    private readonly request: Request,
    private readonly kept: FleetExports,
    private readonly onGrowth: () => void,
  ) {
    this.answers = kept.answers;
  }

  /** Most requests find their answer kept, and never need this list. */
  get exporters(): readonly Exporter[] {
    // An id that the caller named and that is no node exports nothing.
    this.listed ??= Array.from(new Fleet(this.request, { onAbsent: () => {} }), (id) => this.exporter(id));
    return this.listed;
  }

  private exporter(id: string): Exporter {
    const node = (): NodeExports => this.kept.nodes.get(id) ?? this.read(id);
    return {
      id,
      get environment(): string | undefined {
        return node().environment;
      },
      get errors(): readonly Diagnostic[] {
        return node().errors;
      },
      at: (path) => this.exportAt(id, node(), path),
    };
  }

  private read(id: string): NodeExports {
    const { request, kept } = this;
    const used = new Set<number>();
    let resolution: Resolution | undefined;
    let errors: readonly Diagnostic[];
    let hasPillar = true;
    try {
      // Finding the node reads every folder of nodes, and another node's coming or going must not count as its change.
      const definition = request.requireNode(id);
      resolution = kept.paths.track(used, () => request.walkOf(id, definition));
      errors = resolution.diagnostics.filter(isError);
      hasPillar = request.givenInputs(id).pillar !== undefined;
    } catch (error) {
      errors = diagnosticsOf(error);
    }
    const hierarchy = resolution?.hierarchy;
    const environment = resolution?.queryEnvironment?.();
    // Where a part of the node is unknown, only asking it tells what that leaves of an export.
    const mayExport = resolution && (hierarchy?.complete !== true || environment === undefined || hierarchy.mayExport);
    if (resolution && mayExport) this.hold(id, resolution);
    const node: NodeExports = {
      files: nodeFiles(request, id),
      environment,
      errors,
      byPath: mayExport ? new Map() : undefined,
      paths: Uint32Array.from(used),
      basis: basisOf(hierarchy, errors, hasPillar),
      bytes: 0,
    };
    kept.nodes.set(id, node);
    this.charge(node, 400 + 4 * used.size);
    return node;
  }

  private exportAt(id: string, node: NodeExports, path: string): Exported {
    if (node.byPath === undefined) return NOTHING;
    let exported = node.byPath.get(path);
    if (exported !== undefined) return exported;
    const held = this.lastWalk?.id === id ? this.lastWalk.resolution : this.walks.get(id);
    exported = (held ?? this.hold(id, this.request.walk(id))).exportAt?.(path) ?? NOTHING;
    node.byPath.set(path, exported);
    if (exported.errors.some(mayPass)) node.basis = "moment";
    const { bytes, values } = sizeOf(exported.value ?? null);
    this.charge(node, 200 + bytes + 32 * values);
    return exported;
  }

  private hold(id: string, resolution: Resolution): Resolution {
    this.lastWalk = { id, resolution };
    if (this.kept.ids.length <= MOST_WALKS) this.walks.set(id, resolution);
    return resolution;
  }

  private charge(node: NodeExports, bytes: number): void {
    node.bytes += bytes;
    this.kept.bytes += bytes;
    this.onGrowth();
  }
}

export class KeptExports {
  private readonly kept: Cache<"exports", FleetExports>;

  constructor(private readonly cache: FileCache) {
    this.kept = cache.caches.create("exports");
  }

  /** Throws a `TreeError` if the nodes cannot all be listed. */
  peersFor(request: Request): Peers {
    const faults = request.indexFaults();
    if (faults.length > 0) throw new TreeError(faults);
    const { forReport, ansibleTags, refusesCiphertext, keys } = request.mode;
    const mode = JSON.stringify([forReport, ansibleTags, refusesCiphertext, keys?.id]);
    const known = this.kept.get("exports");
    const kept = known?.tree === request.tree && known.mode === mode ? known : this.nothingKept(request.tree, mode);
    if (this.forgetChanged(kept, request)) kept.answers = this.cache.caches.create("query answers");
    return new RequestPeers(request, kept, () => this.kept.set("exports", kept, kept.bytes + 100 * kept.paths.size));
  }

  private nothingKept(tree: Tree, mode: string): FleetExports {
    const [paths, answers] = [new PathStates(this.cache), this.cache.caches.create<string, Exported>("query answers")];
    return {
      tree,
      mode,
      paths,
      nodes: new Map(),
      inputsVersion: undefined,
      ids: [],
      index: undefined,
      answers,
      bytes: 0,
    };
  }

  /** Forgets each node whose exports may now be others, and says whether a query may now have another answer. */
  private forgetChanged(kept: FleetExports, request: Request): boolean {
    const { tree, options } = request;
    const changed = kept.paths.takeChanges();
    const [ids, index] = [request.nodeIds(), tree.kind === "classes" ? tree.nodes() : undefined];
    const hasOtherNodes = index !== kept.index || !sameIds(ids, kept.ids);
    const inputsVersion = options.inputsVersion?.();
    const hasOtherInputs = inputsVersion === undefined || inputsVersion !== kept.inputsVersion;
    const count = kept.nodes.size;
    for (const [id, { basis, paths, files, bytes }] of kept.nodes) {
      const isStale =
        basis === "moment" ||
        (basis === "inputs" && hasOtherInputs) ||
        (hasOtherNodes && files !== nodeFiles(request, id)) ||
        (changed.size > 0 && paths.some((number) => changed.has(number)));
      if (!isStale) continue;
      kept.nodes.delete(id);
      kept.bytes -= bytes;
    }
    Object.assign(kept, { ids, index, inputsVersion });
    return hasOtherNodes || kept.nodes.size < count;
  }
}
