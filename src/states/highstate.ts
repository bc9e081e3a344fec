/** What a minion's states compile to. Nothing here has been run. */

import type { Diagnostic, Position } from "../base/diagnostics/diagnostic.js";
import type { Key, Scalar, Value, ValueMap } from "../base/values/value.js";

/** One call of a state function: an entry of Salt's low data. In a report, any value may be secret or unknown. */
export interface Chunk {
  /** The same for one state in two revisions: its module, ID and name. It may hold a secret, so never print it. */
  readonly identity: string;
  readonly id: Scalar;
  readonly name: Value;
  /** `file` and `managed`, for `file.managed`. */
  readonly module: string;
  readonly fun: string;
  readonly sls: string;
  readonly environment: string;
  /** What the function is given, with its requisites. The name and an automatic `order` are left out. */
  readonly args: ValueMap;
  /** The states whose changes make this one act: a service restarts, or a command runs. */
  readonly triggers: readonly Trigger[];
  /** Where the argument was written, or with none, the state's ID. */
  positions(argument?: string): Position[];
}

export interface Trigger {
  readonly requisite: "watch" | "onchanges" | "listen" | "prereq";
  readonly chunk: Chunk;
}

/** A stretch of a file's text that was built from a secret, or that stands for an unknown value. */
export interface OpaqueSpan {
  readonly start: number;
  readonly end: number;
  readonly opacity: "secret" | "unknown";
}

export type FileContent =
  /** `text` is real, secrets included, so a report must hide the `spans`. They are in order, and do not overlap. */
  | { readonly kind: "text"; readonly text: string; readonly spans: readonly OpaqueSpan[] }
  | { readonly kind: "binary"; readonly bytes: Uint8Array }
  /** A source outside the file roots, or a template language that we lack. `reason` holds no value. */
  | { readonly kind: "unknown"; readonly reason: string };

/** A file that `file.managed` or `file.recurse` would write. */
export interface ManagedFile {
  /** On the minion. */
  readonly path: Scalar;
  readonly chunk: Chunk;
  /** The file in the tree that it is made from, if any. */
  readonly source: string | undefined;
  readonly content: FileContent;
}

/** A place in a state or a file template that looks into the pillar. */
export interface StateRead {
  /** The keys, and the indexes of lists, from the top of the pillar. */
  readonly path: readonly Key[];
  /** False if the minion's pillar lacks the path. */
  readonly exists: boolean;
  readonly position: Position;
}

export interface Highstate {
  /** In running order. With an error among the diagnostics, only those that could be compiled. */
  readonly chunks: readonly Chunk[];
  readonly files: readonly ManagedFile[];
  /** At the levels that the settings give them. */
  readonly diagnostics: readonly Diagnostic[];
  /** What a report could not know: a call with no answer, or a renderer that we lack. With any, states may be missing. */
  readonly gaps: readonly Diagnostic[];
  /** Empty unless reads were asked for. */
  readonly reads: readonly StateRead[];
  /** What `state.show_highstate` gives. */
  high(): ValueMap;
  /** What `state.show_lowstate` gives. */
  low(): Value[];
}
