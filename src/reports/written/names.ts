/** Where a file's YAML names a class or a state. */

import { isAt, type OutlineScalar } from "./outline.js";
import { slice, type WrittenWord, wordsIn } from "./words.js";
import type { WrittenFile } from "./written-file.js";

/** In a plain pillar, an SLS file plays the part of a class. */
export interface WrittenName extends WrittenWord {
  readonly of: "class" | "state";
  /** The environment that the line gives, where it is not the file's own. */
  readonly environment?: string | undefined;
}

export function namesAt(scalar: OutlineScalar, { kind, syntax }: WrittenFile): WrittenName[] {
  const { text, place, trail, isKey } = scalar;
  const any = undefined;
  const isValueAt = (...keys: readonly (string | undefined)[]): boolean => !isKey && isAt(scalar, ...keys);
  const of = kind.startsWith("state") ? "state" : "class";
  const named = (isName: boolean, environment?: string): WrittenName[] =>
    isName ? [{ text, place, of, environment }] : [];

  if (kind === "class") {
    if (!isValueAt(syntax?.sections.states, any)) return named(isValueAt("classes", any));
    return [{ ...slice(scalar, text.startsWith("~") ? 1 : 0), of: "state" }];
  }
  if (kind === "settings") {
    if (!isValueAt("class_mappings", any)) return named(isValueAt("node_patterns", any, any));
    return wordsIn(scalar, /\s["']?([^\s"']+)/dg).map((word) => ({ ...word, of }));
  }
  if (kind === "fragment") return [];
  if (isValueAt("include", any)) return named(true);
  // In a pillar an include's key is its name, and in a state it is an environment.
  if (isAt(scalar, "include", any, any)) return of === "class" ? named(isKey) : named(!isKey, trail[2]?.text);
  if (kind.endsWith("top")) return named(isValueAt(any, any, any), trail[0]?.text);
  return named(kind === "state" && !isKey && trail.length > 2 && trail.at(-1)?.text === "sls");
}
