import type { Cache } from "../base/caches.js";
import { type Diagnostic, isError } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { sizeOf } from "../base/values/size.js";
import type { Exported, Exporter, Peers } from "../model/exports.js";
import type { Resolution } from "../model/resolution.js";
import type { Tree } from "../model/tree.js";
import type { Dependencies, FileCache } from "../sources/file-cache.js";
import { Fleet } from "./fleet.js";
import type { Request } from "./request.js";

/** What is known of one node's exports. It is far smaller than the node's walk, which is not kept. */
interface NodeExports {
  readonly id: string;
  readonly environment: string | undefined;
  readonly errors: readonly Diagnostic[];
  /** Whether it may depend on more than files. */
  readonly usesInputs: boolean;
  /** Undefined for a node that exports nothing. */
  readonly byPath: Map<string, Exported> | undefined;
}

interface Kept {
  readonly tree: Tree;
  /** What the exports depend on, besides files. */
  readonly version: string;
  readonly dependencies: Dependencies;
  readonly nodes: readonly NodeExports[];
  readonly answers: Cache<string, Exported>;
  bytes: number;
}

/** These may pass with no change to any file. */
function isPassing({ code }: Diagnostic): boolean {
  return code === "decrypt" || code === "salt-function";
}

/** Every node's exports, kept between requests for as long as nothing that they were made from changes. */
export class KeptInventory {
  private readonly kept: Cache<"inventory", Kept>;

  constructor(private readonly cache: FileCache) {
    this.kept = cache.caches.create("exports");
  }

  /** Throws a `TreeError` if the nodes cannot all be listed. */
  peersFor(request: Request): Peers {
    const known = this.kept.get("inventory");
    const holds =
      known?.tree === request.tree && known.version === versionOf(request) && known.dependencies.stillHold();
    const walks = new Map<string, Resolution>();
    const kept = holds ? known : this.read(request, walks);
    const exporters = kept.nodes.map((node): Exporter => {
      const at = (path: string): Exported => node.byPath?.get(path) ?? this.exportAt(kept, node, path, request, walks);
      return { id: node.id, environment: node.environment, errors: node.errors, at };
    });
    return { exporters, answers: kept.answers };
  }

  private read(request: Request, walks: Map<string, Resolution>): Kept {
    // An id that the caller named and that is no node exports nothing.
    const fleet = new Fleet(request, { onAbsent: () => {} });
    if (fleet.faults.length > 0) throw new TreeError(fleet.faults);
    const nodes = Array.from(fleet, (id) => readNode(id, request, walks));
    const dependencies = this.cache.dependencies();
    const kept: Kept = {
      tree: request.tree,
      version: versionOf(request),
      dependencies,
      nodes,
      answers: this.cache.caches.create("query answers"),
      bytes: 16 * dependencies.size + 400 * nodes.length,
    };
    const isVersioned = request.options.inputsVersion !== undefined;
    const lasts = ({ usesInputs, errors }: NodeExports): boolean =>
      (isVersioned || !usesInputs) && !errors.some(isPassing);
    if (nodes.every(lasts)) this.kept.set("inventory", kept, kept.bytes);
    else this.kept.delete("inventory");
    return kept;
  }

  private exportAt(
    kept: Kept,
    node: NodeExports,
    path: string,
    request: Request,
    walks: Map<string, Resolution>,
  ): Exported {
    if (node.byPath === undefined) return { errors: [] };
    const resolution = walks.get(node.id) ?? request.walk(node.id);
    walks.set(node.id, resolution);
    const exported = resolution.exportAt?.(path) ?? { errors: [] };
    node.byPath.set(path, exported);
    const size = sizeOf(exported.value ?? null);
    kept.bytes += 200 + size.bytes + 32 * size.values;
    if (exported.errors.some(isPassing)) this.kept.delete("inventory");
    else if (this.kept.get("inventory") === kept) this.kept.set("inventory", kept, kept.bytes);
    return exported;
  }
}

/** A node that may export is added to `walks`. */
function readNode(id: string, request: Request, walks: Map<string, Resolution>): NodeExports {
  let resolution: Resolution;
  try {
    resolution = request.walk(id);
  } catch (error) {
    return { id, environment: undefined, errors: diagnosticsOf(error), usesInputs: true, byPath: undefined };
  }
  const { hierarchy } = resolution;
  const errors = resolution.diagnostics.filter(isError);
  const environment = resolution.queryEnvironment?.();
  const hasHostPillar = hierarchy?.hostPillar !== undefined || request.options.inputsOf?.(id).pillar !== undefined;
  // A template that failed has left no rendering.
  const usesInputs =
    hasHostPillar || errors.length > 0 || (hierarchy?.visits ?? []).some(({ rendering }) => rendering !== undefined);
  // Where a part of the node is unknown, only asking it tells what that leaves of an export.
  const isKnown = hierarchy?.complete === true && environment !== undefined;
  const mayExport = !isKnown || hierarchy.mayExport !== false;
  if (mayExport) walks.set(id, resolution);
  return { id, environment, errors, usesInputs, byPath: mayExport ? new Map() : undefined };
}

function versionOf({ mode, options }: Request): string {
  return JSON.stringify([
    mode.forReport,
    mode.ansibleTags,
    mode.refusesCiphertext,
    mode.keys?.id,
    options.inputsVersion,
    options.ids,
  ]);
}
