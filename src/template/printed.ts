/** Reads a template's output, parts of which may be built from secrets or stand for what is not known. */

import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { isScalar, type Key, Opaque, type Scalar } from "../base/values/value.js";
import { endOf } from "../yaml/places.js";
import type { Parsed } from "../yaml/read.js";
import type { Rendering } from "./context.js";
import { rewrite, type WrittenEntry } from "./parse/rewrite.js";

/** Text that can say which of its stretches are secret or unknown. */
export type MarkedSource = Source & Pick<Rendering, "opacityAt">;

/** A scalar that a template built from a secret. Unlike a decrypted one, it may hold references. */
export class Printed extends Opaque {
  constructor(content: Opaque["content"]) {
    super("secret", content);
  }
}

export interface MarkedData {
  /** Unknown and secret scalars are `Opaque`. An entry whose key is unknown is left out. */
  readonly root: Parsed;
  /** Keys that were built from a secret. They stay as they are, since they must merge. */
  readonly secretKeys: readonly Key[];
}

/** Throws a `TreeError` with only the faults that the real text must have too, and with nothing of a secret in them. */
export function parseMarked(marked: MarkedSource, parse: (source: Source) => Parsed): Parsed {
  try {
    return parse(marked);
  } catch (error) {
    throw error instanceof TreeError ? new TreeError(certainFaults(marked, parse)) : error;
  }
}

/** A diagnostic does not tell where in the output it lies, so this parses again and watches which offsets it asks for. */
function certainFaults(marked: MarkedSource, parse: (source: Source) => Parsed): Diagnostic[] {
  const ranges = new Map<Position | undefined, { start: number; end: number }>();
  const position: Source["position"] = (start, end) => {
    const saved = marked.position(start, end);
    ranges.set(saved, { start, end: end ?? start + 1 });
    return saved;
  };
  try {
    parse({ file: marked.file, text: marked.text, position });
    return [];
  } catch (error) {
    return diagnosticsOf(error).flatMap((fault) => {
      const range = ranges.get(fault.positions[0]);
      const opacity = range && marked.opacityAt(range.start, range.end);
      if (opacity === undefined) return [fault];
      if (opacity === "unknown") return [];
      const message = "a secret is printed where it breaks the YAML";
      const help = "print it with the filter tojson or yaml_encode";
      return [diagnostic(fault.severity, fault.code, message, fault.positions, help)];
    });
  }
}

/** `parsed` is the data of `marked`. */
export function markScalars(parsed: Parsed, marked: MarkedSource): MarkedData {
  const secretKeys: Key[] = [];
  // A file's one value has no entry of its own to ask about.
  if (isScalar(parsed))
    return { root: marked.opacityAt(0, marked.text.length) === "unknown" ? null : parsed, secretKeys };
  /** An alias lies outside the text that was printed, and is known by the value of its anchor. */
  const markedByValue = new Map<Scalar, Scalar>();

  function scalar(value: Scalar, written: WrittenEntry | undefined): Scalar {
    const end = written && endOf(written.source, written.valueOffset);
    if (written === undefined || end === undefined) return value;
    const opacity = marked.opacityAt(written.valueOffset, end);
    if (opacity === undefined)
      return marked.text[written.valueOffset] === "*" ? (markedByValue.get(value) ?? value) : value;
    if (opacity === "secret" && (value === null || value instanceof Opaque)) return value;
    const opaque = opacity === "unknown" ? new Opaque("unknown") : new Printed(value as Opaque["content"]);
    markedByValue.set(value, opaque);
    return opaque;
  }

  function keepsKey(key: Key, { source, keyOffset }: WrittenEntry): boolean {
    const end = endOf(source, keyOffset) ?? keyOffset;
    const opacity = marked.opacityAt(keyOffset, end);
    // Where the colon is secret too, a whole map was printed, and its keys are as plain as those of a `!secret` one.
    if (opacity === "secret" && marked.opacityAt(end, end + 1) === undefined) secretKeys.push(key);
    return opacity !== "unknown";
  }

  return { root: rewrite(parsed, { scalar, keepsKey }), secretKeys };
}
