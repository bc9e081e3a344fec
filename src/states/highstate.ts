/** What a minion's states compile to. Nothing here has been run. */

import type { Diagnostic, Position } from "../base/diagnostics/diagnostic.js";
import type { Scalar, Value, ValueMap } from "../base/values/value.js";
import type { OpaqueSpan } from "../jinja/runtime/output.js";
import type { TrackedRead } from "../jinja/runtime/read-log.js";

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

/** `text` is real, secrets included, so a report must hide the `spans`. They are in order, and do not overlap. */
export interface MarkedText {
  readonly text: string;
  readonly spans: readonly OpaqueSpan[];
}

export type FileContent =
  | ({ readonly kind: "text" } & MarkedText)
  | { readonly kind: "binary"; readonly digest: string; bytes(): Uint8Array }
  /** A source outside the file roots, or a template language that we lack. `reason` holds no value. */
  | { readonly kind: "unknown"; readonly reason: string };

/** A file that `file.managed` or `file.recurse` would write, or that another state would fetch from the master. */
export interface ManagedFile {
  /** On the minion. For a file that is only fetched, such as the script of `cmd.script`, its `salt://` URL. */
  readonly path: Scalar;
  readonly chunk: Chunk;
  /** The file in the tree that it is made from, if any. */
  readonly source: string | undefined;
  readonly content: FileContent;
}

export interface Highstate {
  /** In running order. With an error among the diagnostics, only those that could be compiled. */
  readonly chunks: readonly Chunk[];
  readonly files: readonly ManagedFile[];
  /** Each SLS that the minion is given or that one includes, whether or not it renders. */
  readonly slsNames: readonly string[];
  /** At the levels that the settings give them. */
  readonly diagnostics: readonly Diagnostic[];
  /** What a report could not know: a call with no answer, or a renderer that we lack. */
  readonly gaps: readonly Diagnostic[];
  /** False where each unknown only filled in a value, so that the real minion has the same states and reads the same files. */
  readonly mayReadMore: boolean;
  /** What the top, the states and the file templates read from the pillar. It is empty unless reads were asked for. */
  readonly reads: readonly TrackedRead[];
  /** What `state.show_lowstate` gives, or at the stage `high`, what `state.show_highstate` gives. */
  data(): Value;
}

export interface CompileOptions {
  /**
   * How far to go, and so which faults count. `high` ends where `state.show_highstate` does, and `low` where
   * `state.show_lowstate` does. `run`, the default, adds the files and what else fails only once states are run.
   */
  readonly stage?: "high" | "low" | "run" | undefined;
  /** Renders only the files that are written at this path. */
  readonly file?: string | undefined;
  readonly tracksReads?: boolean | undefined;
}
