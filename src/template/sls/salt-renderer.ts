/** A renderer that we lack, such as `py` or `mako`, is a call to Salt. We never run a tree's Python ourselves. */

import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { measured } from "../../base/diagnostics/profile.js";
import type { Source, SourceFile } from "../../base/diagnostics/source.js";
import { fault, TreeError } from "../../base/diagnostics/tree-error.js";
import { asSecret } from "../../base/values/opacity.js";
import { EMPTY_MAP, isList, isScalar, type Key, type Value } from "../../base/values/value.js";
import { setPlaces } from "../../yaml/places.js";
import type { TemplateContext } from "../context.js";
import { emptyFile, type LoadedFile, unknownFile } from "../loaded-file.js";
import { refuseMergeConflict } from "../parse/merge-conflict.js";
import type { RequestMode } from "../request-mode.js";
import { RENDER_CALL, SaltRefusal } from "../salt/caller.js";
import type { ForeignPipe } from "./shebang.js";
import { defaultsAmong } from "./variables.js";

/** Salt's renderers whose whole output may be secret. */
const DECRYPTING = ["gpg", "nacl", "aws_kms", "pass"];

/** A copy in which every key is laid to the file's first line, since Salt does not tell where each came from. */
function placedAtStart(value: Value, source: Source): Value {
  if (isScalar(value)) return value;
  const entries = Array.from(value.entries(), ([key, item]): [Key, Value] => [key, placedAtStart(item, source)]);
  const copy = isList(value) ? entries.map(([, item]) => item) : new Map(entries);
  setPlaces(copy, { source, offsets: new Array<number>(2 * entries.length).fill(0) });
  return copy;
}

/** The data that Salt or an answers file gives for the file. Throws a `TreeError`. */
export function renderInSalt(
  source: SourceFile,
  pipe: ForeignPipe,
  context: TemplateContext,
  mode: RequestMode,
): LoadedFile {
  refuseMergeConflict(source);
  const { salt, variables = EMPTY_MAP } = context;
  const subject = `the renderer "${pipe.lacking}" is left to Salt, and the function "${RENDER_CALL}"`;
  const positions = [source.position(0, source.text.search(/$/m))];
  const kwargs = new Map<Key, Value>([
    ["text", source.text],
    ["sls", variables.get("sls") ?? ""],
    ["saltenv", variables.get("saltenv") ?? "base"],
    ["context", defaultsAmong(variables)],
    ["default_renderer", pipe.names.join("|")],
  ]);
  let data: Value | undefined;
  try {
    data = salt && measured(mode.profile, "Salt calls", RENDER_CALL, () => salt(RENDER_CALL, [source.file], kwargs));
  } catch (error) {
    if (error instanceof SaltRefusal) throw fault("salt-function", `${subject} ${error.message}`, positions);
    throw fault(
      "salt-function",
      `${subject} failed`,
      positions,
      error instanceof Error ? error.message : String(error),
    );
  }
  if (data !== undefined) {
    const isSecret = mode.forReport && pipe.names.some((name) => DECRYPTING.includes(name));
    return { ...emptyFile(source), root: placedAtStart(isSecret ? asSecret(data) : data, source) };
  }
  const help = `run "pillarclass salt record", or add to the answers file: ${RENDER_CALL}: [{args: [${source.file}], returns: ...}]`;
  const message = `${subject} ${salt ? "has no answer" : "needs a running Salt"}`;
  const gap: Diagnostic = { ...diagnostic("error", "salt-function", message, positions, help), unanswered: true };
  if (!mode.forReport) throw new TreeError([gap]);
  return unknownFile(emptyFile(source), [gap]);
}
