import type { Code } from "./codes.js";
import { type Diagnostic, diagnostic, isError, type Position } from "./diagnostic.js";
import { summarize } from "./render.js";

/** A fault in a tree. Any other exception is a bug, or a wrong call. */
export class TreeError extends Error {
  override readonly name: string = "TreeError";

  constructor(readonly diagnostics: readonly Diagnostic[]) {
    super(diagnostics.filter(isError).map(summarize).join("\n"));
  }
}

export function fault(code: Code, message: string, positions: readonly Position[], help?: string): TreeError {
  return new TreeError([diagnostic("error", code, message, positions, help)]);
}

/** For a `catch` that handles faults in the tree and must let bugs through. */
export function diagnosticsOf(error: unknown): readonly Diagnostic[] {
  if (error instanceof TreeError) return error.diagnostics;
  throw error;
}
