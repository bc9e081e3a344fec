import type { Diagnostic } from "../../../src/base/diagnostics/diagnostic.js";
import { diagnosticsOf } from "../../../src/base/diagnostics/tree-error.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { plainTree } from "../../support/trees.js";

export const top = (...names: string[]) => `base:\n  '*':\n${names.map((name) => `    - ${name}\n`).join("")}`;

export function brief({ severity, code, positions: [at] }: Diagnostic) {
  return `${severity} ${code}${at === undefined ? "" : ` ${at.file}:${at.line}`}`;
}

/** What the minion `n` is told, whether by the settings or by the files. */
export function diagnosticsFor(files: Record<string, string>) {
  try {
    return openWorkspace({ root: plainTree(files), dialect: "pillar" })
      .request()
      .attempt("n").diagnostics;
  } catch (error) {
    return diagnosticsOf(error);
  }
}
