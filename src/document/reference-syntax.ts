import { fault } from "../diagnostics/tree-error.js";
import { LIMITS } from "../values/limits.js";
import { Interpolation, type Part, type Site, type Unresolved } from "./unresolved.js";

export interface TextOptions {
  readonly site: Site;
  /** Reads a reference's default as YAML. */
  readonly readDefault: (written: string) => Unresolved;
}

/** Gives the text itself where it holds no reference. Throws a `TreeError`. */
export type TextParser = (text: string, options: TextOptions) => Unresolved;

export function pushText(parts: Part[], text: string): void {
  const last = parts.at(-1);
  if (typeof last === "string") parts[parts.length - 1] = last + text;
  else if (text !== "") parts.push(text);
}

export function fromParts(written: string, site: Site, parts: readonly Part[]): Unresolved {
  const [only = written] = parts;
  if (parts.length > 1) return new Interpolation(written, site, parts);
  return typeof only === "string" && only !== written ? new Interpolation(written, site, parts) : only;
}

export function checkNesting(depth: number, site: Site): void {
  if (depth <= LIMITS.nesting) return;
  throw fault("limit-exceeded", `references are nested more than ${LIMITS.nesting} deep`, [site.position()]);
}
