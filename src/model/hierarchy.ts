/** The files that make up a node: its classes in a tree of classes, and its SLS files in a plain pillar. */

import type { Diagnostic, Position } from "../base/diagnostics/diagnostic.js";
import type { Key } from "../base/values/value.js";
import type { Rendering } from "../template/context.js";

/** A class, a target, a state or an environment, as a file names it. */
export interface Name {
  readonly written: string;
  /** It is empty for a name that comes from no file. */
  positions(): readonly Position[];
}

/** A map as one file wrote it, with its positions. In a tree of classes its values may still be unresolved. */
export type WrittenMap = ReadonlyMap<Key, unknown>;

/** One file's own data. */
export interface FileData {
  readonly file: string;
  readonly pillars: WrittenMap | undefined;
  /** In a plain pillar, the keys that the includes on the way to the file put its data under, the outermost first. */
  readonly nesting?: readonly string[] | undefined;
  readonly exports: WrittenMap | undefined;
  /** The template's output that the data was read from, if the file is a template. */
  readonly rendering: Rendering | undefined;
}

/** One file on a node's walk. */
export interface Visit extends FileData {
  /** It is undefined for the node itself, for the classes given to it, and for a top file's target. */
  readonly className: string | undefined;
  /** The file that reached this one first, and the name by which it did. */
  readonly includedBy: Visit | undefined;
  readonly via: Name | undefined;
  /** Each class that this file names, whether or not it exists, or was reached before. */
  readonly parents: readonly { readonly className: string; readonly via: Name }[];
}

export interface Hierarchy {
  readonly id: string;
  /** In merge order: parents first, the node last. */
  readonly visits: readonly Visit[];
  /** As the dialect lists them in the metadata. */
  readonly classes: readonly string[];
  readonly node: Visit;
  /** It is false when a file is broken or only partly known, so that a missing value may be no fault of its own. */
  readonly complete: boolean;
  /** In a report, what could not be known: each Salt call with no answer, and each class name that stays encrypted. */
  readonly gaps: readonly Diagnostic[];
  /** Whether one of the files holds a query. */
  readonly mayQuery: boolean;
  /** Whether one of the files has exports, or is so little known that it may have. */
  readonly mayExport: boolean;
  /** Whether something unknown or encrypted may have chosen a file, so that Salt could read more than `visits`. */
  readonly mayReadMore: boolean;
  /** The files of the plain pillar that was compiled in the place of Salt's own, if one was. */
  readonly hostPillar?: Hierarchy | undefined;
}

/** A file's data, at the place that it has in the pillar. */
export function nestedPillars({ pillars, nesting = [] }: FileData): WrittenMap | undefined {
  return pillars && nesting.reduceRight<WrittenMap>((inner, key) => new Map([[key, inner]]), pillars);
}

/** The node's file, then each class on the way to `visit`. */
export function chainTo(visit: Visit): string[] {
  const classes: string[] = [];
  let at = visit;
  while (at.includedBy !== undefined) {
    if (at.className !== undefined) classes.push(at.className);
    at = at.includedBy;
  }
  return [at.file, ...classes.reverse()];
}
