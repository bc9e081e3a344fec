import { type Diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import type { Value } from "../../base/values/value.js";
import type { Highstate } from "../../states/highstate.js";
import { hasStates, highstateOf } from "../../workspace/highstate.js";
import { type Attempt, nodeOf, type Request } from "../../workspace/request.js";
import { textOfBytes } from "../../yaml/binary.js";

export interface HighstateView {
  /** The chunks in running order, in place of the high data. */
  readonly low?: boolean | undefined;
  /** The text of the file that the states write at this path, in place of the high data. */
  readonly file?: string | undefined;
}

export interface ShownHighstate {
  /** A file that is not UTF-8 is a string in the form of `textOfBytes`. */
  readonly value: Value;
  readonly warnings: readonly Diagnostic[];
}

function noSuchFile(request: Request, attempt: Attempt, path: string): TreeError {
  const { chunks, files } = highstateOf(request, attempt);
  const other = chunks.find(({ name }) => name === path);
  const paths = files.map((file) => file.path).filter((each) => typeof each === "string");
  const help =
    other === undefined
      ? didYouMean(path, paths)
      : "only a source or contents of file.managed, and file.recurse, give a whole text";
  return fault(
    "file-not-found",
    `no state of "${attempt.id}" gives the text of ${path}`,
    other?.positions() ?? [],
    help,
  );
}

/** Of several states that write one path, the last to run decides. */
function textOf({ files }: Highstate): string | undefined {
  const { content, chunk } = files.at(-1) ?? {};
  if (content?.kind === "unknown") {
    throw fault("unsupported", `the file's text cannot be shown: ${content.reason}`, chunk?.positions("source") ?? []);
  }
  return content?.kind === "binary" ? textOfBytes(Buffer.from(content.bytes())) : content?.text;
}

/** A minion's real high data, low data or file. Throws a `TreeError` for any error on the way to that. */
export function showHighstate(request: Request, id: string, { low, file }: HighstateView = {}): ShownHighstate {
  if (!hasStates(request)) {
    const help = "set file_roots in pillarclass.yml, as in the master's configuration, or name a folder with --states";
    throw fault("invalid-config", "it is not known where the states are", [], help);
  }
  const attempt = request.attempt(id);
  const { warnings } = nodeOf(attempt);
  const highstate = highstateOf(request, attempt, { stage: file !== undefined ? "run" : low ? "low" : "high", file });
  const diagnostics = [...warnings, ...highstate.diagnostics];
  if (diagnostics.some(isError)) throw new TreeError(diagnostics);
  if (file === undefined) return { value: highstate.data(), warnings: diagnostics };
  const text = textOf(highstate);
  if (text === undefined) throw noSuchFile(request, attempt, file);
  return { value: text, warnings: diagnostics };
}
