import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { pythonStr } from "../../base/values/python.js";
import { describeType, Float, Opaque, revealed } from "../../base/values/value.js";
import type { ClassFile } from "../../model/tree.js";
import type { UnresolvedName } from "../document/document.js";
import { FAILED } from "../expand/evaluation.js";
import type { Expander } from "../expand/expander.js";

/** How a dialect's files name classes. */
export interface ClassNaming {
  /** A name with its leading dots resolved. Undefined when they climb out of the classes folder. */
  absolute(written: string, from: ClassFile | undefined): string | undefined;
  /** The glob that an absolute name is, with dots between its parts. Undefined when it names one class. */
  glob(absolute: string): string | undefined;
  /** The one name of the class that an absolute name spells. */
  canonical(absolute: string): string;
}

/** `..a.b` is the name `a.b`, one folder up. */
export function splitRelative(written: string): { readonly climb: number; readonly rest: string } {
  const rest = written.replace(/^\.+/, "");
  return { climb: written.length - rest.length - 1, rest: rest.replace(/^\//, "") };
}

/**
 * The text of a class, state or environment name. Undefined, with a report, when its references give no name.
 * In a report, a name that needs an unknown value is that value.
 */
export function expandName(
  name: UnresolvedName,
  what: string,
  expander: Expander,
  report: (finding: Diagnostic) => void,
): string | Opaque | undefined {
  const value = revealed(expander.expand(name.value));
  if (value === FAILED) return undefined;
  if (value instanceof Opaque) return value;
  if (typeof value === "number" || typeof value === "bigint" || value instanceof Float) return pythonStr(value);
  if (typeof value === "string" && value !== "") return value;
  const message = `${what} must be a name, and ${name.written} is ${value === "" ? "empty" : describeType(value)}`;
  report(diagnostic("error", "reference-type", message, name.positions()));
  return undefined;
}
