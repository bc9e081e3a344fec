import type { Flavour } from "../../yaml/scalars.js";
import type { TextParser } from "./reference-syntax.js";

/** As much of an ajv validator as is used. The library's types reach this file, and must need no package. */
export interface Validator {
  (data: unknown): boolean;
  readonly errors?: readonly ShapeError[] | null | undefined;
}

export interface ShapeError {
  readonly keyword: string;
  readonly instancePath: string;
  readonly parentSchema?: Readonly<Record<string, unknown>> | undefined;
}

/** How a dialect's class and node files are written. */
export interface DocumentRules {
  /** The same for rules that read every file alike, so that trees can share their parsed files. */
  readonly id: string;
  readonly yaml: Flavour;
  readonly sections: { readonly states: string; readonly pillars: string };
  /** Whether a fault in a file's exports is its own, or only that of a query that reads them. */
  readonly exportsFail: "the file" | "the query";
  /** Checks the types of the sections. */
  readonly validate: Validator;
  /** Help for a top-level key that is a section in another dialect. */
  readonly foreignSections: { readonly dialect: string; readonly names: readonly string[] };
  /** Whether states and the environment may hold references. */
  readonly expandsNames: boolean;
  /** Jinja drops a file's last newline, and Salt renders every file. */
  readonly dropsLastNewline: boolean;
  /** A leading `^` in a list, or `~` and `=` before a key, which also makes keys text. */
  readonly markers: "caret" | "prefixes";
  readonly parseText: TextParser;
}
