import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Reference, Unresolved } from "../document/unresolved.js";
import type { Absent, Layer } from "./layers.js";

/** What the second phase of merging asks of the expander. */
export interface Opener {
  /** Follows references until a map, a list or a scalar is reached, and leaves what is inside unexpanded. */
  open(value: Unresolved): Unresolved | Absent;
  /** Expands a value only for the sake of its faults. */
  demand(value: Unresolved): void;
  /** The fingerprint of the expanded value. Undefined where a part of it is unknown. */
  fingerprintOf(value: Unresolved): string | undefined;
  isMissing(reference: Reference): boolean;
  /** Counts entries that merge through a reference, against the limit. */
  countReferenced(count: number, layer: Layer): void;
  report(finding: Diagnostic): void;
}
