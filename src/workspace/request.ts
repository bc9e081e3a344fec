import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { Findings } from "../base/diagnostics/findings.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { type Lookup, lookupOf } from "../base/values/lookup.js";
import { compareText } from "../base/values/python.js";
import { EMPTY_MAP } from "../base/values/value.js";
import type { Inventory } from "../classes/expand/queries.js";
import type { NodeContent, NodeContext, NodeInputs, RequestMode, Resolution } from "../model/resolution.js";
import type { Settings } from "../model/settings.js";
import type { NodeDefinition, Tree } from "../model/tree.js";
import { Keyring } from "../secrets/keyring.js";
import { BesideHost } from "./beside-host.js";
import { compileHost, type HostPillar, hostFromData } from "./host-pillar.js";
import type { KeptInventory } from "./inventory.js";
import { ResolvedNode } from "./node.js";
import type { StandIns } from "./stand-ins.js";

/** The grains, pillar and the rest to resolve each node of a fleet with. */
export type InputsOf = (id: string) => NodeInputs;

export interface RequestOptions extends RequestMode {
  /** For the nodes that a query reads, and for any node that is resolved with no inputs of its own. */
  readonly inputsOf?: InputsOf | undefined;
  /** Changes whenever `inputsOf` would answer otherwise. Without it, exports that come from templates are not kept. */
  readonly inputsVersion?: string | undefined;
  /** Minions that may have no file. */
  readonly ids?: readonly string[] | undefined;
  /** For `check`: notes are among the diagnostics. */
  readonly keepsNotes?: boolean | undefined;
  /** Whether a node's pillars are laid over the host's, as the minion gets them. */
  readonly merged?: boolean | undefined;
  /** Whether the metadata names the commit, where the files are those of one. */
  readonly showsRevision?: boolean | undefined;
}

/** The outcome for one node, as data: a node, or at least one error. */
export interface Attempt {
  readonly id: string;
  readonly node: ResolvedNode | undefined;
  readonly diagnostics: readonly Diagnostic[];
  /** Undefined when no walk could begin. */
  readonly resolution: Resolution | undefined;
}

export function nodeOf({ node, diagnostics }: Attempt): ResolvedNode {
  if (node === undefined) throw new TreeError(diagnostics);
  return node;
}

/** One look at a tree, for any number of nodes. Each file is checked for changes once. */
export class Request {
  readonly settings: Settings;
  readonly mode: RequestMode;
  /** How many queries have been asked. What they read is kept, so no path tells of them. */
  queries = 0;
  private inventory: Inventory | undefined;

  constructor(
    readonly tree: Tree,
    readonly options: RequestOptions,
    private readonly kept: KeptInventory,
    private readonly standIns: StandIns,
  ) {
    const { keys = new Keyring({}, tree.cache.caches), forReport, ansibleTags, refusesCiphertext, profile } = options;
    this.settings = tree.settings;
    this.mode = { keys, forReport, ansibleTags, refusesCiphertext, profile };
  }

  /** The ids that have a file, and those that the caller named. Sorted. */
  nodeIds(): readonly string[] {
    const withFiles = this.tree.nodes().ids();
    const { ids = [] } = this.options;
    return ids.length === 0 ? withFiles : [...new Set([...withFiles, ...ids])].sort(compareText);
  }

  /** Why `nodeIds` may be short: a folder that cannot be read, or no nodes folder at all. */
  indexFaults(): readonly Diagnostic[] {
    return this.tree.indexFaults();
  }

  /** What a node's templates see. Throws a `TreeError`. */
  inputsOf(id: string): NodeInputs {
    return this.contextFor(id).context.inputs;
  }

  attempt(id: string, inputs?: NodeInputs): Attempt {
    return this.attemptWith(id, () => this.walk(id, inputs));
  }

  /** As for a node that has these classes and nothing else. Its id is the `id` grain, if there is one. */
  attemptClasses(classes: readonly string[], inputs: NodeInputs = {}): Attempt {
    const grain = inputs.grains?.get("id");
    const id = typeof grain === "string" ? grain : "";
    return this.attemptWith(id, () => this.begin(id, this.tree.classesAlone(id, classes), inputs));
  }

  /** Throws a `TreeError`. */
  resolve(id: string, inputs?: NodeInputs): ResolvedNode {
    return nodeOf(this.attempt(id, inputs));
  }

  /** Orchestration asks for the pillar of the master's own id, which needs no node. Throws a `TreeError`. */
  resolveMaster(id: string, inputs?: NodeInputs): ResolvedNode {
    if (this.tree.findNode(id) !== undefined) return this.resolve(id, inputs);
    const content = { environment: this.settings.defaultEnvironment, classes: [], states: [], pillars: EMPTY_MAP };
    return this.resolved(id, content, []);
  }

  /** Walks a node's classes, and merges nothing yet. Throws a `TreeError` when there is not exactly one such node. */
  walk(id: string, inputs?: NodeInputs): Resolution {
    const definition = this.tree.findNode(id);
    if (definition === undefined) throw new TreeError([this.nodeNotFound(id)]);
    return this.begin(id, definition, inputs);
  }

  private begin(id: string, definition: NodeDefinition, inputs: NodeInputs | undefined): Resolution {
    const { context, host } = this.contextFor(id, inputs);
    const ours = definition.begin(context);
    return host === undefined ? ours : new BesideHost(ours, host, context.findings, this.options.merged ?? false);
  }

  /** Where the caller has no Salt, the settings may say what stands in for its functions and its pillar. */
  private contextFor(id: string, own?: NodeInputs): { context: NodeContext; host: HostPillar | undefined } {
    const given = own ?? this.options.inputsOf?.(id) ?? {};
    const findings = new Findings(this.settings, this.options.keepsNotes);
    const inputs = { ...given, salt: given.salt ?? this.standIns.answers(this.settings)?.callerFor(id) };
    const context = { inputs, mode: this.mode, findings, inventory: (): Inventory => this.exports() };
    const hostTree = given.pillar === undefined ? this.standIns.hostTree(this.settings) : undefined;
    if (hostTree === undefined) return { context, host: this.givenHost(given.pillar, findings) };
    const host = compileHost(hostTree, id, context);
    return { context: { ...context, inputs: { ...inputs, pillar: lookupOf(host.pillars) } }, host };
  }

  /** Undefined unless the request needs all of the caller's pillar, which Salt would have to send. */
  private givenHost(pillar: Lookup | undefined, findings: Findings): HostPillar | undefined {
    if (pillar === undefined || !(this.options.merged || findings.wants("pillar-overlap", "note"))) return undefined;
    return hostFromData(pillar.all());
  }

  private exports(): Inventory {
    this.queries++;
    this.inventory ??= this.kept.inventoryFor(this);
    return this.inventory;
  }

  private attemptWith(id: string, begin: () => Resolution): Attempt {
    try {
      const resolution = begin();
      const content = resolution.finish();
      const { diagnostics } = resolution;
      return { id, node: content && this.resolved(id, content, diagnostics), diagnostics, resolution };
    } catch (error) {
      return { id, node: undefined, diagnostics: diagnosticsOf(error), resolution: undefined };
    }
  }

  private resolved(id: string, content: NodeContent, warnings: readonly Diagnostic[]): ResolvedNode {
    const revision = this.options.showsRevision ? this.tree.cache.files.revision : undefined;
    return new ResolvedNode(id, content, warnings, this.settings.metadata, revision);
  }

  nodeNotFound(id: string): Diagnostic {
    const message = `there is no node "${id}" in ${this.settings.nodesDir}/, and none of node_patterns matches it`;
    const otherwise = "if other minions are to get nothing, say so in pillarclass.yml: node_patterns: {'*': []}";
    const suggestion = this.tree.nodes().suggest(id);
    return diagnostic(
      "error",
      "node-not-found",
      message,
      [],
      suggestion ? `${suggestion} Or, ${otherwise}` : otherwise,
    );
  }
}
