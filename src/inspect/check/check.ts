import { type Diagnostic, isError } from "../../diagnostics/diagnostic.js";
import { diagnosticsOf } from "../../diagnostics/tree-error.js";
import type { Request } from "../../engine/request.js";
import { Schemas } from "../../resolve/schemas.js";
import type { InputsOf } from "../select.js";
import type { Site } from "../site.js";
import { type Finding, type Progress, Tally } from "../tally.js";
import { checkUnreached, type Reached } from "./unreached.js";

export interface CheckReport {
  /** False when there is an error or a warning. */
  readonly ok: boolean;
  /** How many there are. */
  readonly nodes: number;
  readonly classes: number;
  /** The nodes that only Salt can resolve. The files that do not call it were checked. */
  readonly partlyChecked: string[];
  readonly findings: Finding[];
}

function needsSalt({ code, message, unanswered }: Diagnostic): boolean {
  return unanswered === true || (code === "salt-function" && message.endsWith("needs a running Salt"));
}

/** Calling Salt is no fault, and a check that can never pass would soon be turned off. */
function asNote(found: Diagnostic): Diagnostic {
  const help = "this file, and its nodes' references and schemas, are not checked";
  return { ...found, severity: "note", help };
}

function checkRequest(request: Request, inputsOf: InputsOf, progress: Progress | undefined): CheckReport {
  const ids = request.nodeIds();
  const tally = new Tally();
  const schemas = new Schemas(request.tree.cache.caches);
  const reached: Reached = { files: new Set(), doubtful: new Set() };
  const partlyChecked: string[] = [];
  for (const found of request.indexFaults()) tally.add(found);
  for (const [index, id] of ids.entries()) {
    progress?.(index, ids.length);
    const { node, diagnostics, resolution } = request.attempt(id, inputsOf(id));
    for (const found of diagnostics) tally.add(needsSalt(found) ? asNote(found) : found, id);
    if (diagnostics.some(needsSalt)) partlyChecked.push(id);
    const hierarchy = resolution?.hierarchy;
    for (const { document } of hierarchy?.visits ?? []) {
      reached.files.add(document.file);
      if (node !== undefined) continue;
      if (hierarchy?.complete === false) reached.doubtful.add(document.file);
      if (document.schema !== undefined) for (const found of schemas.faults(document.schema)) tally.add(found, id);
    }
    for (const { path } of hierarchy === undefined ? request.tree.nodes().filesOf(id) : [])
      for (const files of [reached.files, reached.doubtful]) files.add(path);
  }
  for (const found of checkUnreached(request.tree, reached)) tally.add(found);
  progress?.(ids.length, ids.length);
  const findings = tally.findings();
  const ok = findings.every(({ severity }) => severity === "note");
  return { ok, nodes: ids.length, classes: request.tree.classes.all().found.length, partlyChecked, findings };
}

/** Every fault in a tree, those in its settings included. Throws a `TreeError` only when there is no tree. */
export function checkTree(site: Site, { progress }: { readonly progress?: Progress } = {}): CheckReport {
  try {
    return site.read({ keepsNotes: true }, (request) => checkRequest(request, site.inputs.inputsOf, progress));
  } catch (error) {
    const faults = diagnosticsOf(error).filter(isError);
    if (faults.some(({ code }) => code === "tree-not-found")) throw error;
    const findings = faults.map((found): Finding => ({ ...found, nodes: [] }));
    return { ok: false, nodes: 0, classes: 0, partlyChecked: [], findings };
  }
}
