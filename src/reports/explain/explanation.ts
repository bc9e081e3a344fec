import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Reason, ExplanationOf as Traced } from "../../model/trace.js";

export interface FullReason extends Reason {
  /** For a class: the files of the same name in later classes folders, which are not read. */
  readonly shadows?: readonly string[];
  /** True for a file of a plain pillar. The last line of its chain is then the top's target. */
  readonly isSls?: true;
}

/** `V` is the engine's values, or plain data in the library. */
export interface ExplanationOf<V> extends Traced<V> {
  readonly reasons: readonly FullReason[];
  /** What could not be known of the node. With any, a value may come from a line that was not read. */
  readonly gaps: readonly Diagnostic[];
}
