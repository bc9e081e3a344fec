import { type Diagnostic, isError } from "../diagnostics/diagnostic.js";
import { diagnosticsOf, TreeError } from "../diagnostics/tree-error.js";
import { type Exported, type Exporter, Inventory } from "../expand/queries.js";
import { SharedMerges } from "../expand/shared-merges.js";
import { classesAlone, findNode, type NodeDefinition, nodeNotFound } from "../hierarchy/node-definition.js";
import type { Files } from "../sources/files.js";
import { FolderFiles } from "../sources/folder-files.js";
import { EMPTY_MAP } from "../values/value.js";
import { ResolvedNode } from "./node.js";
import { Resolution } from "./resolution.js";
import { rootOf } from "./root.js";
import type { Overrides, Settings } from "./settings.js";
import type { NodeInputs } from "./template-context.js";
import { type Tree, TreeReader } from "./tree.js";

export type { NodeInputs };

/** What lasts from one request to the next, for as long as the settings stay the same. */
interface Kept {
  readonly tree: Tree;
  readonly merges: SharedMerges;
  inventory?: { readonly changes: number; readonly inventory: Inventory } | undefined;
}

/** A tree with its caches. It holds no state that an answer depends on. */
export class Engine {
  private readonly reader: TreeReader;
  private kept: Kept | undefined;

  constructor(
    readonly files: Files,
    overrides: Overrides = {},
  ) {
    this.reader = new TreeReader(files, overrides);
  }

  /** Begins a request: every edit made before this call shows in its answers. Throws a `TreeError`. */
  request(): Request {
    const tree = this.reader.current();
    if (this.kept?.tree !== tree) this.kept = { tree, merges: new SharedMerges(tree.settings) };
    return new Request(this.kept);
  }
}

/** Reads nothing yet, and so never throws. */
export function openEngine(root: string, overrides: Overrides = {}): Engine {
  return new Engine(new FolderFiles(rootOf(root, overrides)), overrides);
}

/** The outcome for one node, as data: a node, or at least one error. */
export interface Attempt {
  readonly node: ResolvedNode | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** Undefined when no walk could begin. */
  readonly resolution: Resolution | undefined;
}

export function nodeOf({ node, diagnostics }: Attempt): ResolvedNode {
  if (node === undefined) throw new TreeError(diagnostics);
  return node;
}

/** One request, for any number of nodes. Each file is checked for changes once. */
export class Request {
  readonly tree: Tree;
  readonly settings: Settings;
  private inventory: Inventory | undefined;

  constructor(private readonly kept: Kept) {
    this.tree = kept.tree;
    this.settings = kept.tree.settings;
  }

  /** The ids that have a file, sorted. */
  nodeIds(): readonly string[] {
    return this.tree.nodes().ids();
  }

  /** Why `nodeIds` may be short: a folder that cannot be read, or no nodes folder at all. */
  indexFaults(): readonly Diagnostic[] {
    try {
      if (this.settings.nodePatterns.length === 0) this.tree.requireFolder(this.settings.nodesDir);
      return this.tree.nodes().faults.flatMap(diagnosticsOf);
    } catch (error) {
      return diagnosticsOf(error);
    }
  }

  attempt(id: string, inputs: NodeInputs = {}): Attempt {
    try {
      return this.finish(this.subject(id), inputs);
    } catch (error) {
      return { node: undefined, diagnostics: diagnosticsOf(error), resolution: undefined };
    }
  }

  /** As for a node that has these classes and nothing else. Its id is the `id` grain, if there is one. */
  attemptClasses(classes: readonly string[], inputs: NodeInputs = {}): Attempt {
    const id = inputs.grains?.get("id");
    return this.finish(classesAlone(this.tree, typeof id === "string" ? id : "", classes), inputs);
  }

  /** Throws a `TreeError`. */
  resolve(id: string, inputs: NodeInputs = {}): ResolvedNode {
    return nodeOf(this.attempt(id, inputs));
  }

  /** As in SaltClass, a minion with no node gets empty metadata and a warning, unless the tree is strict. */
  resolveForHost(id: string, inputs: NodeInputs = {}): ResolvedNode {
    const subject = findNode(this.tree, id);
    if (subject !== undefined) return nodeOf(this.finish(subject, inputs));
    const { strict, defaultEnvironment, dialect } = this.settings;
    const error = nodeNotFound(this.tree, id);
    if (strict) throw error;
    const warnings = error.diagnostics.map((found): Diagnostic => ({ ...found, severity: "warning" }));
    return new ResolvedNode(id, defaultEnvironment, [], [], EMPTY_MAP, warnings, dialect);
  }

  /** Walks a node's classes, and merges nothing yet. Throws a `TreeError` when there is not exactly one such node. */
  walk(id: string, inputs: NodeInputs = {}): Resolution {
    return this.begin(this.subject(id), inputs);
  }

  private subject(id: string): NodeDefinition {
    const subject = findNode(this.tree, id);
    if (subject === undefined) throw nodeNotFound(this.tree, id);
    return subject;
  }

  private begin(subject: NodeDefinition, inputs: NodeInputs): Resolution {
    return new Resolution(this.tree, this.kept.merges, subject, inputs, () => this.exports());
  }

  private finish(subject: NodeDefinition, inputs: NodeInputs): Attempt {
    const resolution = this.begin(subject, inputs);
    const node = resolution.finish();
    return { node, diagnostics: node?.warnings ?? resolution.diagnostics, resolution };
  }

  /** Every node's exports, kept between requests while no file changes. Templates could read more than files. */
  private exports(): Inventory {
    const { kept, tree } = this;
    if (
      kept.inventory !== undefined &&
      this.inventory === undefined &&
      kept.inventory.changes === tree.cache.checkAll()
    ) {
      this.inventory = kept.inventory.inventory;
    }
    if (this.inventory === undefined) {
      const { renders } = tree.loader;
      const [unlisted] = tree.nodes().faults;
      if (unlisted !== undefined) throw unlisted;
      this.inventory = new Inventory(
        this.nodeIds().map((id) => this.exporter(id)),
        this.settings,
      );
      kept.inventory =
        tree.loader.renders === renders ? { changes: tree.cache.changes, inventory: this.inventory } : undefined;
    }
    return this.inventory;
  }

  private exporter(id: string): Exporter {
    try {
      const resolution = this.walk(id);
      const own = resolution.hierarchy?.node.document;
      const exported = new Map<string, Exported>();
      return {
        id,
        environment: own?.diagnostics.some(isError)
          ? undefined
          : (own?.environment?.written ?? this.settings.defaultEnvironment),
        errors: resolution.diagnostics.filter(isError),
        at: (path) => exported.get(path) ?? exported.set(path, resolution.exportAt(path)).get(path) ?? { errors: [] },
      };
    } catch (error) {
      return { id, environment: undefined, errors: diagnosticsOf(error), at: () => ({ errors: [] }) };
    }
  }
}
