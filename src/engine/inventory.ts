import type { Cache } from "../cache/caches.js";
import { type Diagnostic, isError } from "../diagnostics/diagnostic.js";
import { diagnosticsOf, TreeError } from "../diagnostics/tree-error.js";
import { type Exported, type Exporter, Inventory } from "../expand/queries.js";
import type { Tree } from "../hierarchy/dialect.js";
import type { RequestMode, Resolution } from "../hierarchy/resolution.js";
import type { Dependencies, FileCache } from "../sources/file-cache.js";
import { sizeOf } from "../values/size.js";

/** What an inventory needs of a request. */
export interface FleetSource {
  readonly tree: Tree;
  readonly mode: RequestMode;
  readonly options: { readonly inputsVersion?: string | undefined; readonly ids?: readonly string[] | undefined };
  nodeIds(): readonly string[];
  walk(id: string): Resolution;
}

/** What is known of one node's exports. It is far smaller than the node's walk, which is not kept. */
interface NodeExports {
  readonly id: string;
  readonly environment: string | undefined;
  readonly errors: readonly Diagnostic[];
  /** Undefined for a node that exports nothing. */
  readonly byPath: Map<string, Exported> | undefined;
}

interface Kept {
  readonly tree: Tree;
  /** What the exports depend on, besides files. */
  readonly version: string;
  readonly dependencies: Dependencies;
  readonly nodes: readonly NodeExports[];
  readonly answers: Map<string, Exported>;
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
  inventoryFor(request: FleetSource): Inventory {
    const known = this.kept.get("inventory");
    const holds =
      known?.tree === request.tree && known.version === versionOf(request) && known.dependencies.stillHold();
    const walks = new Map<string, Resolution>();
    const kept = holds ? known : this.read(request, walks);
    const exporters = kept.nodes.map((node): Exporter => {
      const at = (path: string): Exported => node.byPath?.get(path) ?? this.exportAt(kept, node, path, request, walks);
      return { id: node.id, environment: node.environment, errors: node.errors, at };
    });
    return new Inventory(exporters, kept.answers);
  }

  private read(request: FleetSource, walks: Map<string, Resolution>): Kept {
    const unlisted = request.tree.indexFaults();
    if (unlisted.length > 0) throw new TreeError(unlisted);
    let usesTemplates = false;
    const nodes = request.nodeIds().flatMap((id): NodeExports[] => {
      try {
        // An id that the caller named and no pattern matches is no node.
        if (request.tree.findNode(id) === undefined) return [];
        const resolution = request.walk(id);
        const documents = resolution.hierarchy?.visits.map(({ document }) => document) ?? [];
        usesTemplates ||= documents.some(
          ({ rendering, diagnostics }) => rendering !== undefined || diagnostics.some(isError),
        );
        const exportsAny = documents.some(({ exports }) => exports !== undefined);
        if (exportsAny) walks.set(id, resolution);
        const errors = resolution.diagnostics.filter(isError);
        return [{ id, environment: resolution.queryEnvironment(), errors, byPath: exportsAny ? new Map() : undefined }];
      } catch (error) {
        return [{ id, environment: undefined, errors: diagnosticsOf(error), byPath: undefined }];
      }
    });
    const dependencies = this.cache.dependencies();
    const bytes = 16 * dependencies.size + 400 * nodes.length;
    const kept = { tree: request.tree, version: versionOf(request), dependencies, nodes, answers: new Map(), bytes };
    const isVersioned = request.options.inputsVersion !== undefined;
    const lasts = (isVersioned || !usesTemplates) && !nodes.some(({ errors }) => errors.some(isPassing));
    if (lasts) this.kept.set("inventory", kept, bytes);
    else this.kept.delete("inventory");
    return kept;
  }

  private exportAt(
    kept: Kept,
    node: NodeExports,
    path: string,
    request: FleetSource,
    walks: Map<string, Resolution>,
  ): Exported {
    if (node.byPath === undefined) return { errors: [] };
    const resolution = walks.get(node.id) ?? request.walk(node.id);
    walks.set(node.id, resolution);
    const exported = resolution.exportAt(path);
    node.byPath.set(path, exported);
    const size = sizeOf(exported.value ?? null);
    kept.bytes += 200 + size.bytes + 32 * size.values;
    if (exported.errors.some(isPassing)) this.kept.delete("inventory");
    else if (this.kept.get("inventory") === kept) this.kept.set("inventory", kept, kept.bytes);
    return exported;
  }
}

function versionOf({ mode, options }: FleetSource): string {
  return JSON.stringify([mode.forReport, mode.keys?.id, options.inputsVersion, options.ids]);
}
