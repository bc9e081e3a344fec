import type { Hierarchy, Name, Visit } from "../../model/hierarchy.js";
import type { Document, UnresolvedName } from "../document/document.js";

export interface ClassVisit extends Visit {
  readonly document: Document;
  readonly parents: { readonly className: string; readonly via: Name }[];
}

/** A class name that held references, with the text that they gave. */
export interface ChosenName {
  readonly name: UnresolvedName;
  readonly text: string;
  readonly visit: ClassVisit;
}

export interface ClassHierarchy extends Hierarchy {
  readonly visits: readonly ClassVisit[];
  readonly node: ClassVisit;
  readonly chosen: readonly ChosenName[];
}
