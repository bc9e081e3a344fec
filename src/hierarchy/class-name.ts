import { type Diagnostic, diagnostic } from "../diagnostics/diagnostic.js";
import type { Dialect } from "../dialects/dialects.js";
import type { Name } from "../document/document.js";
import { FAILED } from "../expand/evaluation.js";
import type { Expander } from "../expand/expander.js";
import { pythonStr } from "../values/python.js";
import { describeType, Float } from "../values/value.js";
import { type ClassFile, canonicalName } from "./class-index.js";

/** A name with its leading dots resolved. Undefined when they climb out of the classes folder. */
export function absoluteName(written: string, from: ClassFile | undefined, dialect: Dialect): string | undefined {
  if (!written.startsWith(".")) return written;
  const rest = written.replace(/^\.+/, "");
  const climb = written.length - rest.length - 1;
  const byName = dialect.relativeTo === "name";
  const folders = from === undefined ? [] : byName ? from.name.split(".").slice(0, -1) : from.folders;
  if (climb > folders.length && !byName) return undefined;
  const base = folders.slice(0, Math.max(0, folders.length - climb));
  return rest === "" && dialect.looseClassNames
    ? canonicalName([...base, "init"].join("."))
    : [...base, rest.replace(/^\//, "")].join(".");
}

/** The text of a class, state or environment name. Undefined, with a report, when its references give no name. */
export function expandName(
  name: Name,
  what: string,
  expander: Expander,
  report: (found: Diagnostic) => void,
): string | undefined {
  const value = expander.expand(name.value);
  if (value === FAILED) return undefined;
  if (typeof value === "number" || typeof value === "bigint" || value instanceof Float) return pythonStr(value);
  if (typeof value === "string" && value !== "") return value;
  const message = `${what} must be a name, and ${name.written} is ${value === "" ? "empty" : describeType(value)}`;
  report(diagnostic("error", "reference-type", message, name.positions()));
  return undefined;
}
