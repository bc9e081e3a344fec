import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { Findings } from "../base/diagnostics/findings.js";
import type { Lookup } from "../base/values/lookup.js";
import type { Value, ValueMap } from "../base/values/value.js";
import type { SaltCaller } from "../template/context.js";
import type { RequestMode } from "../template/request-mode.js";
import type { Exported, Peers } from "./exports.js";
import type { Hierarchy, Name, Visit } from "./hierarchy.js";
import type { DroppedEntry, Origin } from "./trace.js";

/** What a host knows of a node. */
export interface NodeInputs {
  readonly grains?: Lookup | undefined;
  readonly pillar?: Lookup | undefined;
  /** What the ext_pillars after ours add, where a recording tells. Templates do not see it. */
  readonly laterPillar?: ValueMap | undefined;
  readonly opts?: Lookup | undefined;
  readonly salt?: SaltCaller | undefined;
  /** A state's calls run on the minion, and a pillar's on the master, so one call may have two answers. */
  readonly stateSalt?: SaltCaller | undefined;
}

export type { RequestMode };

/** What one node is resolved with. */
export interface NodeContext {
  readonly inputs: NodeInputs;
  readonly mode: RequestMode;
  readonly findings: Findings;
  /** The other nodes, for a query. */
  peers(): Peers;
}

export interface NodeContent {
  readonly environment: string;
  readonly classes: readonly string[];
  readonly states: readonly string[];
  readonly pillars: ValueMap;
}

/** One line that names a state. */
export interface Mention {
  /** Without its `~`. */
  readonly text: string;
  readonly takesBack: boolean;
  readonly name: Name;
  readonly visit: Visit;
}

/** Where some values came from. */
export interface Trace {
  readonly origins: readonly Origin<Value>[];
  readonly dropped: readonly DroppedEntry<Value>[];
}

/** One node on its way from files to a result. Its classes have been walked, and `finish` does the rest. */
export interface Resolution {
  /** Undefined when the walk passed a limit. */
  readonly hierarchy: Hierarchy | undefined;
  /** All that has been found so far. */
  readonly diagnostics: readonly Diagnostic[];
  /** Every state that a file names, in class order, once `finish` has run. */
  readonly mentions: readonly Mention[];
  /** The lines whose `environment` counts, the winner last. */
  readonly environmentSetters: readonly { readonly name: Name; readonly visit: Visit }[];
  /** Undefined when the node has an error. */
  finish(): NodeContent | undefined;
  /** For `explain`, once `finish` has run: the keys along a path and all below it. With no segments, every key. */
  trace(segments: readonly string[]): Trace;
  /** The environment that decides which queries see the node. It is undefined when its file is too broken to tell. */
  queryEnvironment?(): string | undefined;
  /** One export, with only what it needs expanded. A plain pillar has neither queries nor exports. */
  exportAt?(path: string): Exported;
}
