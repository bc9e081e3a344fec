import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { Document, Name } from "../document/document.js";

/** One file on a node's walk. */
export interface Visit {
  /** Undefined for the node itself, and for the classes given to it. */
  readonly className: string | undefined;
  readonly document: Document;
  /** The file that reached this one first, and the name by which it did. */
  readonly child: Visit | undefined;
  readonly via: Name | undefined;
  /** Each class that this file names, whether or not it is found, or was reached before. */
  readonly parents: { readonly className: string; readonly via: Name }[];
}

/** A class name that held references, with the text that they gave. */
export interface ChosenName {
  readonly name: Name;
  readonly text: string;
  readonly visit: Visit;
}

/** The files that make up a node. */
export interface Hierarchy {
  readonly id: string;
  /** In merge order: parents first, the node last. */
  readonly visits: readonly Visit[];
  /** As the dialect lists them in the metadata. */
  readonly classes: readonly string[];
  readonly node: Visit;
  /** False when a file is broken or only partly known, so that a missing value may be no fault of its own. */
  readonly complete: boolean;
  /** In a report, what could not be known: each Salt call with no answer, and each class name that stays encrypted. */
  readonly gaps: readonly Diagnostic[];
  readonly chosen: readonly ChosenName[];
  /** The files of the plain pillar that was compiled in the place of Salt's own, if one was. */
  readonly host?: Hierarchy | undefined;
}

/** The node's file, then each class on the way to `visit`. */
export function chainTo(visit: Visit): string[] {
  const classes: string[] = [];
  let at = visit;
  while (at.child !== undefined) {
    if (at.className !== undefined) classes.push(at.className);
    at = at.child;
  }
  return [at.document.file, ...classes.reverse()];
}
