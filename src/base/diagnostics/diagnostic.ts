import type { Code } from "./codes.js";

export type Severity = "error" | "warning" | "note";

/** The gravest first. */
export const SEVERITIES: readonly Severity[] = ["error", "warning", "note"];

/** A place in a file as saved. `file` is relative to the tree's root; lines and columns count from 1. */
export interface Position {
  readonly file: string;
  readonly line: number;
  readonly column: number;
  /**
   * The culprit's offsets in the file's text, with each line ending counted as one. They are equal where its extent is not
   * known, and absent for a fault of a whole file.
   */
  readonly start?: number;
  readonly end?: number;
  /** The column just past as much of the culprit as is on its first line, for the marks under `excerpt`. */
  readonly endColumn?: number;
  /** The line's text. */
  readonly excerpt?: string;
  /** What this place has to do with the fault. */
  readonly label?: string;
}

export interface Diagnostic {
  readonly severity: Severity;
  readonly code: Code;
  /** Reaches minions, so it holds names and key paths but never a value or source text. Those go in `help`. */
  readonly message: string;
  /** The first is the culprit. */
  readonly positions: readonly Position[];
  /** The node's file, then each class on the way to the culprit. */
  readonly chain: readonly string[];
  readonly help?: string;
  /** True for a Salt call that had no answer, as opposed to one that failed or was refused. */
  readonly unanswered?: true;
  /** What a warning counts as where the rules say nothing of its code. `Findings` applies it, and takes it off. */
  readonly usual?: "error";
}

export function diagnostic(
  severity: Severity,
  code: Code,
  message: string,
  positions: readonly Position[],
  help?: string,
): Diagnostic {
  return { severity, code, message, positions, chain: [], ...(help === undefined ? {} : { help }) };
}

export function isError(reported: Diagnostic): boolean {
  return reported.severity === "error";
}

/** The same for one fault, whichever node meets it and by whichever chain. */
export function faultKey({ code, message, positions }: Diagnostic): string {
  return [code, message, ...positions.map(({ file, line, column }) => `${file}:${line}:${column}`)].join("\n");
}
