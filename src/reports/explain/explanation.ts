import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { DroppedEntry, Origin, Reason } from "../../model/trace.js";
import type { WhyHidden } from "../hiding/levels.js";

export interface FullReason extends Reason {
  /** For a class: the files of the same name in later classes folders, which are not read. */
  readonly shadows?: readonly string[];
  /** True for a file of a plain pillar. The last line of its chain is then the top's target. */
  readonly isSls?: true;
}

export interface ExplainedOrigin<V> extends Origin<V> {
  /** It is null for a value that is shown. */
  readonly hidden: WhyHidden | null;
}

/** `V` is the engine's values, or plain data in the library. */
export interface ExplanationOf<V> {
  readonly node: string;
  readonly key: string | null;
  /** What `resolve` gives for the key; null for a key that was removed, or that names a class or a state. */
  readonly value: V;
  readonly origins: readonly ExplainedOrigin<V>[];
  readonly dropped: readonly DroppedEntry<V>[];
  readonly reasons: readonly FullReason[];
  /** What could not be known of the node. With any, a value may come from a line that was not read. */
  readonly gaps: readonly Diagnostic[];
}
