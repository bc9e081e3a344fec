import type { Diagnostic } from "../../../src/base/diagnostics/diagnostic.js";
import { checkTree } from "../../../src/reports/check/check.js";
import { type HighstateView, showHighstate } from "../../../src/reports/states/show.js";
import { highstateOf } from "../../../src/workspace/highstate.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { type FileSet, makeTree } from "../../support/trees.js";

/** A tree whose node `n` has this pillar, and the state `app`. */
export function site(files: FileSet, pillars = "{}", options = {}) {
  const root = makeTree({
    "pillarclass.yml": "file_roots: {base: [salt]}\n",
    "nodes/n.yml": `states: [app]\npillars: ${pillars}\n`,
    ...files,
  });
  return openWorkspace({ root, ...options });
}

export function brief({ severity, code, positions }: Diagnostic) {
  return [severity, code, ...positions.map(({ file, line }) => `${file.replace("salt/", "")}:${line}`)].join(" ");
}

/** The states of `n`, as a report sees them. */
export function compiled(...args: Parameters<typeof site>) {
  const request = site(...args).request({ forReport: true });
  return highstateOf(request, request.attempt("n"));
}

export function faultsOf(...args: Parameters<typeof site>) {
  return compiled(...args).diagnostics.map(brief);
}

export function shown(view: HighstateView, ...args: Parameters<typeof site>) {
  return showHighstate(site(...args), "n", view);
}

export function checked(workspace: ReturnType<typeof site>, unread = false) {
  const { findings } = checkTree(workspace, { unread }).report;
  return findings.filter(({ severity, code }) => severity !== "note" || code === "unread-key");
}
