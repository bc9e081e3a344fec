/** From a file's text, or a template's output, to its data. */

import { type Diagnostic, diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { SecretKeys } from "../../base/values/opacity.js";
import type { Value } from "../../base/values/value.js";
import { type Parsed, type ReadOptions, readYaml } from "../../yaml/read.js";
import type { Rendering } from "../context.js";
import { type LoadedFile, unknownFile } from "../loaded-file.js";
import { type MarkedSource, markScalars, parseMarked } from "../printed.js";
import type { RequestMode } from "../request-mode.js";
import { decryptText, decryptValues, noKeys, withoutPlaintextTags } from "../sls/gpg.js";
import { renderJson } from "../sls/json.js";
import type { Renderers } from "../sls/shebang.js";
import { unindentedText } from "./unindented-text.js";

/** Parses a file that holds PGP messages, with the gpg renderer before or after. Throws a `TreeError`. */
export function decryptFile(file: LoadedFile, renderers: Renderers, yaml: ReadOptions, mode: RequestMode): LoadedFile {
  const parse = (source: Source): LoadedFile =>
    parseFile({ ...file, source }, renderers, yaml, mode.forReport === true);
  const opened = (parsed: LoadedFile, keys: RequestMode["keys"]): LoadedFile => ({
    ...parsed,
    root: decryptValues(parsed.root as Value, parsed.source, { ...mode, keys }),
  });
  if (!renderers.gpgOnText) return opened(parse(file.source), mode.keys);
  const plaintext = decryptText(file.source, mode);
  if (plaintext !== undefined) return parse(plaintext);
  // A report with no key still knows the shape of a file whose messages are each one value.
  const parsed = parse(withoutPlaintextTags(file.source));
  return parsed.root instanceof Map ? opened(parsed, undefined) : unknownFile(parsed, noKeys(file.source).diagnostics);
}

function hasOpaqueText(source: Source | MarkedSource): source is MarkedSource {
  return "opacityAt" in source && source.opacityAt(0, source.text.length) !== undefined;
}

/** With `marks`, the values whose text is secret or unknown become `Opaque`. */
export function parseFile(file: LoadedFile, renderers: Renderers, yaml: ReadOptions, marks: boolean): LoadedFile {
  const { source, rendering } = file;
  const marked = hasOpaqueText(source) ? source : undefined;
  const unanswered = rendering ? gapsOf(rendering) : [];
  if (renderers.format === "text") return { ...file, unanswered };
  const traps = rendering && renderers.format === "yaml" ? unindentedText(rendering) : [];
  const warnings: Diagnostic[] = [];
  const parse = (text: Source): Parsed =>
    renderers.format === "json" ? renderJson(text) : readYaml(text, yaml, warnings);
  try {
    const parsed = marked ? parseMarked(marked, parse) : parse(source);
    const { root, secretKeys } = marked && marks ? markScalars(parsed, marked) : { root: parsed, secretKeys: [] };
    const hidden = new SecretKeys(secretKeys);
    const diagnostics = [...file.diagnostics, ...traps, ...warnings.map((each) => hidden.hideInDiagnostic(each))];
    return { ...file, root, secretKeys, unanswered, diagnostics };
  } catch (error) {
    const faults = diagnosticsOf(error);
    const diagnostics = [...file.diagnostics, ...(faults.some(isError) ? blamedOn(traps, faults) : [])];
    return { ...file, unanswered, diagnostics, hasUnknownLines: file.isPartial };
  }
}

/** Text that has fallen out of its block is the likely cause of broken YAML, unless the fault lies above it. */
function blamedOn([trap]: readonly Diagnostic[], faults: readonly Diagnostic[]): readonly Diagnostic[] {
  const [cause, fault] = [trap?.positions[0], faults[0]?.positions[0]];
  if (trap === undefined || (cause?.file === fault?.file && (fault?.line ?? 0) < (cause?.line ?? 0))) return faults;
  return [{ ...trap, severity: "error", code: "yaml-syntax" }];
}

/** A value in the pillar or in an imported file can be unknown too, and then no call of this template is to blame. */
function gapsOf(rendering: Rendering): readonly Diagnostic[] {
  const unknown = rendering.opaqueSpans().find(({ opacity }) => opacity === "unknown");
  const offset = unknown?.start ?? (rendering.mayReadMore ? 0 : undefined);
  if (offset === undefined || rendering.unanswered.length > 0) return rendering.unanswered;
  const message = "a template needs a value that is encrypted or unknown";
  return [diagnostic("error", "decrypt", message, [rendering.position(offset)])];
}
