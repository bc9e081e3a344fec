import type { Diagnostic, Position } from "../../base/diagnostics/diagnostic.js";
import type { Progress } from "../../workspace/fleet.js";
import type { Hiding } from "../hiding/levels.js";

export interface Rename {
  readonly kind: "class" | "key";
  /** A class's full name, or a key's whole path. */
  readonly from: string;
  /** For a key, its new last part, or its whole path with only that part changed. */
  readonly to: string;
}

export interface PlanOptions {
  readonly hide?: Hiding | undefined;
  readonly progress?: Progress | undefined;
}

/** Its offsets count as a `Position`'s do: each line ending is one, and a BOM is none. It holds no line ending. */
export interface TextEdit {
  /** From the root, under the name that it has before any move. */
  readonly file: string;
  readonly start: number;
  readonly end: number;
  readonly text: string;
  /** The text that it replaces. */
  readonly old: string;
  readonly position: Position;
}

export interface FileMove {
  readonly from: string;
  readonly to: string;
}

/** The edits come first, and then the moves. */
export interface RenamePlan {
  /** By file and then by offset. No two overlap. */
  readonly edits: readonly TextEdit[];
  readonly moves: readonly FileMove[];
  /** How many nodes were compared before and after. */
  readonly nodes: number;
  /** What the user should know, though it stops nothing. */
  readonly warnings: readonly Diagnostic[];
}
