/** What `highstate` prints: real values or a failure, unless it is asked to hide. Its errors hide. */

import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { describePosition } from "../../base/diagnostics/render.js";
import { withoutNames } from "../../base/diagnostics/secret-tag.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { diagnosticsOf, fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import type { Value } from "../../base/values/value.js";
import type { Highstate, ManagedFile } from "../../states/highstate.js";
import { hasStates, highstateOf } from "../../workspace/highstate.js";
import type { Request } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { textOfBytes } from "../../yaml/binary.js";
import { Hider } from "../hiding/hider.js";
import { HIDDEN, type Hiding } from "../hiding/levels.js";
import type { NodeHider } from "../hiding/node-hider.js";
import { requestOptionsFor, type ShownValue, showPillar } from "../pillars.js";
import { hiddenText } from "./hidden-text.js";

export interface HighstateView {
  /** The chunks in running order, in place of the high data. */
  readonly low?: boolean | undefined;
  /** The text of the file that the states write at this path, in place of the high data. */
  readonly file?: string | undefined;
  /** Without it, values are real and errors hide secrets. `none` shows everything in errors too. */
  readonly hide?: Hiding | undefined;
}

/** `highstate` has all of the minion's files. */
function noSuchFile({ chunks, files }: Highstate, path: string): TreeError {
  const other = chunks.find(({ name }) => name === path);
  const paths = files.map((file) => file.path).filter((each) => typeof each === "string");
  const help =
    other === undefined
      ? didYouMean(path, paths)
      : "only file.recurse, and file.managed with a source or contents, give a file its whole text";
  return fault("file-not-found", `no state gives the text of ${path}`, other?.positions() ?? [], help);
}

/** A file that is not UTF-8 is a string in the form of `textOfBytes`. Throws a `TreeError`. */
function fileText({ content, chunk }: ManagedFile, hider: NodeHider | undefined, hiding: Hiding): string {
  if (content.kind === "unknown") {
    throw fault("unsupported", `the file's text cannot be shown, as ${content.reason}`, chunk.positions("source"));
  }
  if (hider === undefined) return content.kind === "text" ? content.text : textOfBytes(Buffer.from(content.bytes()));
  if (content.kind === "binary" || hiding === "all") return `${HIDDEN}\n`;
  return hider.lines(hiddenText(content).map(({ shown }) => shown)).join("\n");
}

function show(request: Request, id: string, { low, file, hide }: HighstateView): ShownValue {
  const hider = new Hider(hide, [request]);
  const attempt = request.attempt(id);
  const { pillar, diagnostics } = showPillar(request, hider, attempt);
  if (pillar === undefined) return { value: undefined, diagnostics };
  const nodeHider = request.mode.forReport ? hider.node(attempt) : undefined;
  const stage = file !== undefined ? "run" : low ? "low" : "high";
  const highstate = highstateOf(request, attempt, {
    stage,
    file,
    pillar: nodeHider?.marked(request.minionPillar(attempt)),
  });
  const faults = [
    ...highstate.diagnostics,
    ...highstate.gaps.map((gap) => (gap.code === "decrypt" ? asWarning(gap) : gap)),
  ];
  const shownValue = (): Value => {
    if (file === undefined) return nodeHider?.data(highstate.data()) ?? highstate.data();
    // Of several states that write one path, the last to run decides.
    const written = highstate.files.at(-1);
    if (written === undefined) throw noSuchFile(highstateOf(request, attempt), file);
    return fileText(written, nodeHider, hider.hiding);
  };
  let value: Value | undefined;
  try {
    if (!faults.some(isError)) value = shownValue();
  } catch (error) {
    faults.push(...diagnosticsOf(error));
  }
  if (faults.length > 0) hider.learn(attempt);
  return { value, diagnostics: [...diagnostics, ...faults.map((each) => hider.diagnostic(each))] };
}

/** To have no keys is usual for one who asks for hidden values. */
function asWarning(gap: Diagnostic): Diagnostic {
  return { ...gap, severity: "warning" };
}

function placeOf({ code, positions }: Diagnostic): string {
  return [code, ...positions.slice(0, 1).map(describePosition)].join(" ");
}

/** A minion's high data, its low data, or one file. Throws a `TreeError` for a fault in the settings. */
export function showHighstate(workspace: Workspace, id: string, view: HighstateView = {}): ShownValue {
  const read = (hide: Hiding | undefined): ShownValue =>
    workspace.read(requestOptionsFor({ hide }), (request) => {
      if (hasStates(request)) return show(request, id, { ...view, hide });
      const help =
        "set file_roots in pillarclass.yml, as in the master's configuration, or name a folder with --states";
      throw fault("invalid-config", "nothing says where the states are", [], help);
    });
  const shown = read(view.hide);
  if (view.hide !== undefined || shown.diagnostics.length === 0) return shown;
  // Real values carry no marks, so only a second run can tell which parts of a fault were built from a secret.
  const hidden = new Map(read("secrets").diagnostics.map((each) => [placeOf(each), each]));
  const diagnostics = shown.diagnostics.map((real) => {
    const twin = hidden.get(placeOf(real));
    if (twin !== undefined) return twin.severity === real.severity ? twin : { ...twin, severity: real.severity };
    const { help: _, ...bare } = real;
    return real.code === "decrypt" ? real : { ...bare, message: withoutNames(real.message) };
  });
  return { value: shown.value, diagnostics };
}
