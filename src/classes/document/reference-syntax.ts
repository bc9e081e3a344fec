import { fault } from "../../base/diagnostics/tree-error.js";
import { LIMITS } from "../../base/values/limits.js";
import { Interpolation, type Part, type Unresolved } from "./unresolved.js";
import type { WrittenScalar } from "./written-scalar.js";

export interface TextOptions {
  readonly scalar: WrittenScalar;
  /** Reads a reference's default as YAML. With `isData`, nothing in it is a reference. */
  readonly readDefault: (written: string, isData?: boolean) => Unresolved;
}

/** Gives the text itself where it holds no reference. Throws a `TreeError`. */
export type TextParser = (text: string, options: TextOptions) => Unresolved;

export function pushText(parts: Part[], text: string): void {
  const last = parts.at(-1);
  if (typeof last === "string") parts[parts.length - 1] = last + text;
  else if (text !== "") parts.push(text);
}

/** A lone reference stands for its value, whatever the type. Anything else is text. */
export function fromParts(written: string, scalar: WrittenScalar, parts: readonly Part[]): Unresolved {
  const only = parts[0] ?? written;
  const hadEscapes = typeof only === "string" && only !== written;
  return parts.length > 1 || hadEscapes ? new Interpolation(written, scalar, parts) : only;
}

export function checkNesting(depth: number, scalar: WrittenScalar): void {
  if (depth <= LIMITS.nesting) return;
  throw fault("limit-exceeded", `references are nested more than ${LIMITS.nesting} deep`, [scalar.position()]);
}
