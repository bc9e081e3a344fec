import type { ValidateFunction } from "ajv";
import type { Flavour } from "../yaml/scalars.js";
import type { TextParser } from "./reference-syntax.js";

/** How a dialect's class and node files are written. */
export interface DocumentRules {
  /** The same for rules that read every file alike, so that trees can share their parsed files. */
  readonly id: string;
  readonly yaml: Flavour;
  readonly sections: { readonly states: string; readonly pillars: string; readonly exports?: string };
  /** Checks the types of the sections. */
  readonly validate: ValidateFunction;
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
