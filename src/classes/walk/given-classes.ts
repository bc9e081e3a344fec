import type { Diagnostic, Position } from "../../base/diagnostics/diagnostic.js";
import { startOf } from "../../base/diagnostics/source.js";
import type { GivenName } from "../../model/node-patterns.js";
import { SETTINGS_FILE } from "../../model/settings.js";
import { Compiler } from "../document/compile.js";
import { type Document, emptyDocument, type UnresolvedName } from "../document/document.js";
import type { DocumentRules } from "../document/rules.js";

/** A document that names the classes which a pattern or a caller gives to a node. */
export function givenClasses(names: readonly GivenName[], rules: DocumentRules): Document {
  const diagnostics: Diagnostic[] = [];
  const classes = names.map(({ written, positions, isLiteral, isOptional }): UnresolvedName => {
    const position = positions[0] ?? startOf("(given classes)");
    const source = { file: position.file, text: written, position: (): Position => position };
    const value = isLiteral ? written : new Compiler(source, rules, diagnostics).name(written, 0);
    return { written, value, isLiteral, isOptional, positions: () => positions };
  });
  return { ...emptyDocument(SETTINGS_FILE, diagnostics), classes };
}
