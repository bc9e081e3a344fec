import type { Position } from "../../diagnostics/diagnostic.js";
import type { Key, Value } from "../../values/value.js";

export interface TrackedRead {
  /** The keys, and the indexes of lists, from the top. */
  readonly path: readonly Key[];
  /** As the context gave it, so a secret is still `Opaque`. Undefined if the last key was not there. */
  readonly value: Value | undefined;
  readonly position: Position;
}
