import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { Findings } from "../base/diagnostics/findings.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { compareText } from "../base/values/python.js";
import type { Key, ValueMap } from "../base/values/value.js";
import type { Peers } from "../model/exports.js";
import type { NodeInputs, Resolution } from "../model/resolution.js";
import type { Settings } from "../model/settings.js";
import type { NodeDefinition } from "../model/tree.js";
import type { RequestMode } from "../template/request-mode.js";
import { type Begun, beginNode, type Goal, minionPillarOf, type Surroundings } from "./begin-node.js";
import { lineThatSet } from "./beside-host-pillar.js";
import type { AnyTree } from "./dialects.js";
import type { KeptExports } from "./kept-exports.js";
import { ResolvedNode } from "./node.js";
import type { OpenTree, TreeReader } from "./tree-reader.js";

/** The grains, pillar and the rest to resolve each node of a fleet with. */
export type InputsOf = (id: string) => NodeInputs;

export interface RequestOptions extends RequestMode {
  /** For the nodes that a query reads, and for any node that is resolved with no inputs of its own. */
  readonly inputsOf?: InputsOf | undefined;
  /** It gives another text whenever `inputsOf` would answer otherwise. Without it, templates' exports are not kept. */
  readonly inputsVersion?: (() => string) | undefined;
  /** Minions that may have no file. */
  readonly ids?: readonly string[] | undefined;
  /** Whether `ids` are all the minions that there are. */
  readonly listsEveryMinion?: boolean | undefined;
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
  /** What its templates saw. */
  readonly inputs: NodeInputs;
  /** It is undefined when no walk could begin. */
  readonly resolution: Resolution | undefined;
}

/** A node whose classes have been walked. */
export interface Started {
  /** It is undefined when no walk could begin, and `finish` then says why. */
  readonly resolution: Resolution | undefined;
  finish(): Attempt;
}

export function nodeOf({ node, diagnostics }: Attempt): ResolvedNode {
  if (node === undefined) throw new TreeError(diagnostics);
  return node;
}

/** One look at a tree, for any number of nodes. Each file is checked for changes once. */
export class Request {
  readonly tree: AnyTree;
  readonly settings: Settings;
  readonly mode: RequestMode;
  /** How many queries have been asked. What they read is kept, so no path tells of them. */
  queries = 0;
  /** Each is told of every attempt, so that no report has to remember to teach the step that hides. */
  readonly observers: ((attempt: Attempt) => void)[] = [];
  private readonly around: Surroundings;
  private allIds: readonly string[] | undefined;
  private keptPeers: Peers | undefined;

  constructor(
    private readonly opened: OpenTree,
    readonly options: RequestOptions,
    private readonly kept: KeptExports,
    private readonly reader: TreeReader,
  ) {
    const { tree } = opened;
    this.tree = tree;
    this.settings = tree.settings;
    this.mode = { ...options };
    this.around = {
      settings: tree.settings,
      hostTree: () => reader.hostTree(opened)?.tree,
      contextFor: (inputs) => {
        const findings = new Findings(tree.settings, options.keepsNotes);
        return { inputs, mode: this.mode, findings, peers: () => this.peers() };
      },
    };
  }

  /** Whether a plain pillar in a revision took the working tree's `pillarclass.yml`. Throws a `TreeError`. */
  get borrowsSettings(): boolean {
    return this.opened.borrowsSettings || this.reader.hostTree(this.opened)?.borrowsSettings === true;
  }

  /** The folder that `salt record` wrote, from the root, if one stands in for Salt. */
  get recorded(): string | undefined {
    return this.opened.recording?.folder;
  }

  /** What stands in for Salt, before a plain pillar is compiled in the place of Salt's own. Throws a `TreeError`. */
  givenInputs(id: string): NodeInputs {
    return this.options.inputsOf?.(id) ?? {};
  }

  /** The ids that have a file, and those that the caller named. Sorted. */
  nodeIds(): readonly string[] {
    const withFiles = this.tree.kind === "plain" ? [] : this.tree.nodes().ids();
    const { ids = [] } = this.options;
    if (ids.length === 0) return withFiles;
    this.allIds ??= [...new Set([...withFiles, ...ids])].sort(compareText);
    return this.allIds;
  }

  /** Why `nodeIds` may be short: a folder that cannot be read, or no nodes folder at all. */
  indexFaults(): readonly Diagnostic[] {
    return this.tree.indexFaults();
  }

  /** What a node's templates see. Throws a `TreeError`. */
  inputsOf(id: string): NodeInputs {
    return this.begin(id, this.tree.classesAlone(id, []), undefined, "walk").inputs;
  }

  attempt(id: string, inputs?: NodeInputs): Attempt {
    return this.start(id, inputs).finish();
  }

  /** Walks a node's classes, for a caller that decides from them whether it needs the rest. It never throws a fault. */
  start(id: string, inputs?: NodeInputs): Started {
    return this.startWith(id, inputs, () => this.requireNode(id));
  }

  /** As for a node that has these classes and nothing else. Its id is the `id` grain, if there is one. */
  attemptClasses(classes: readonly string[], inputs: NodeInputs = this.givenInputs("")): Attempt {
    const grain = inputs.grains?.get("id");
    const id = typeof grain === "string" ? grain : "";
    return this.startWith(id, inputs, () => this.tree.classesAlone(id, classes)).finish();
  }

  /** What a minion gets that the tree gives nothing. Under `merged`, that is Salt's own pillar. */
  attemptWithoutNode(id: string, inputs?: NodeInputs): Attempt {
    return this.startWith(id, inputs, () => this.tree.classesAlone(id, [])).finish();
  }

  /** Throws a `TreeError`. */
  resolve(id: string, inputs?: NodeInputs): ResolvedNode {
    return nodeOf(this.attempt(id, inputs));
  }

  /** Walks a node's classes, and merges nothing yet. Throws a `TreeError` when there is not exactly one such node. */
  walk(id: string, inputs?: NodeInputs): Resolution {
    return this.walkOf(id, this.requireNode(id), inputs);
  }

  walkOf(id: string, definition: NodeDefinition, inputs?: NodeInputs): Resolution {
    return this.begin(id, definition, inputs, "walk").resolution;
  }

  /** All that the minion gets, with the metadata and Salt's own pillar, whatever `merged` says. Throws a `TreeError`. */
  minionPillar(attempt: Attempt): ValueMap {
    const pillar = nodeOf(attempt).extPillar();
    return this.options.merged ? pillar : minionPillarOf(this.around, attempt.inputs, pillar);
  }

  /** The line that sets a key of `minionPillar`. It resolves the node again, so it is for the help of a fault. */
  whereSet({ id }: Attempt, path: readonly Key[]): Position | undefined {
    const { resolution } = this.begin(
      id,
      this.tree.findNode(id) ?? this.tree.classesAlone(id, []),
      undefined,
      "merged",
    );
    return resolution.finish() && lineThatSet(resolution, path);
  }

  suggestNode(id: string): string | undefined {
    return this.tree.kind === "classes" ? this.tree.nodes().suggest(id) : didYouMean(id, this.nodeIds());
  }

  nodeNotFound(id: string): Diagnostic {
    const folder = this.tree.kind === "classes" ? ` in ${this.tree.settings.nodesDir}/` : "";
    const message = `there is no node "${id}"${folder}, and none of node_patterns matches it`;
    const otherwise = "if other minions are to get nothing, say so in pillarclass.yml: node_patterns: {'*': []}";
    const suggestion = this.suggestNode(id);
    return diagnostic(
      "error",
      "node-not-found",
      message,
      [],
      suggestion ? `${suggestion}${suggestion.endsWith("?") ? " Or," : "; or,"} ${otherwise}` : otherwise,
    );
  }

  /** Throws a `TreeError` when there is not exactly one such node. */
  requireNode(id: string): NodeDefinition {
    const definition = this.tree.findNode(id);
    if (definition === undefined) throw new TreeError([this.nodeNotFound(id)]);
    return definition;
  }

  private begin(id: string, definition: NodeDefinition, inputs: NodeInputs | undefined, goal: Goal): Begun {
    return beginNode(this.around, id, definition, inputs ?? this.givenInputs(id), goal);
  }

  private peers(): Peers {
    this.queries++;
    this.keptPeers ??= this.kept.peersFor(this);
    return this.keptPeers;
  }

  private startWith(id: string, own: NodeInputs | undefined, define: () => NodeDefinition): Started {
    let begun: Begun;
    try {
      begun = this.begin(id, define(), own, this.options.merged ? "merged" : "pillar");
    } catch (error) {
      const failed = {
        id,
        node: undefined,
        diagnostics: diagnosticsOf(error),
        inputs: own ?? {},
        resolution: undefined,
      };
      return { resolution: undefined, finish: () => this.observed(failed) };
    }
    return { resolution: begun.resolution, finish: () => this.observed(this.finish(id, begun)) };
  }

  private finish(id: string, { inputs, resolution }: Begun): Attempt {
    try {
      const content = resolution.finish();
      const { diagnostics } = resolution;
      const revision = this.options.showsRevision ? this.tree.cache.files.revision : undefined;
      const node = content && new ResolvedNode(id, content, diagnostics, this.settings.metadata, revision);
      return { id, node, diagnostics, inputs, resolution };
    } catch (error) {
      return { id, node: undefined, diagnostics: diagnosticsOf(error), inputs, resolution: undefined };
    }
  }

  private observed(attempt: Attempt): Attempt {
    for (const observe of this.observers) observe(attempt);
    return attempt;
  }
}
