import { toPlain } from "../../../src/base/values/plain.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeTree } from "../../support/trees.js";

export const REPORT = { forReport: true, keepsNotes: true };

export const brief = ({ severity, code, positions: [first] }) => `${severity} ${code} ${first?.file}:${first?.line}`;

/** Resolves the node `n`. A lone string is its file. */
export function attempt(files, mode = {}, inputs = undefined) {
  const root = makeTree(typeof files === "string" ? { "nodes/n.yml": files } : files);
  const { node, diagnostics, resolution } = openWorkspace({ root }).request(mode).attempt("n", inputs);
  const gaps = resolution?.hierarchy?.gaps.map(brief);
  return {
    node,
    pillars: node && toPlain(node.pillars),
    diagnostics,
    faults: diagnostics.map(brief),
    gaps,
    resolution,
  };
}
