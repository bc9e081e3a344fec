import { posix } from "node:path";
import type { SourceFile } from "../base/diagnostics/source.js";
import { diagnosticsOf } from "../base/diagnostics/tree-error.js";
import type { Analysis, CallMeaning, FileUse, Globals, InputSection } from "../jinja/analysis/analysis.js";
import { analyseTemplate } from "../jinja/analysis/walk.js";
import { compile, hasTemplateSyntax } from "./language.js";
import { SALTCLASS_STYLE, type TemplateStyle } from "./style.js";

const CONFIG_SECTIONS: readonly InputSection[] = ["opts", "grains", "pillar"];

const MEANINGS: readonly (readonly [RegExp, CallMeaning])[] = [
  [/^pillar\.(?:get|fetch|keys)$/, { kind: "get", sections: ["pillar"], path: [0, "key"] }],
  [/^grains\.(?:get|fetch|has_value|equals)$/, { kind: "get", sections: ["grains"], path: [0, "key"] }],
  [/^config\.get$/, { kind: "get", sections: CONFIG_SECTIONS, path: [0, "key"] }],
  [/^config\.option$/, { kind: "get", sections: CONFIG_SECTIONS, path: [0, "value"] }],
  [/^pillar\.(?:items?|raw|data|ls)$/, { kind: "items", section: "pillar" }],
  [/^grains\.(?:items?|ls)$/, { kind: "items", section: "grains" }],
  [/^pillar\.filter_by$/, { kind: "choose", section: "pillar", path: [1, "pillar"] }],
  [/^grains\.filter_by$/, { kind: "choose", section: "grains", path: [1, "grain"], usual: "os_family" }],
  [/^match\.(?:filter_by|ifelse)$/, { kind: "match", matcher: "compound" }],
  [/^slsutil\.findup$/, { kind: "file", path: [1, "filenames"] }],
  [/^(?:(?:pillar|file|slsutil)\.\w+_exists|slsutil\.renderer|cp\.\w+)$/, { kind: "file", path: [0, "path"] }],
];

export const SALT_GLOBALS: Globals = {
  sections: new Map(CONFIG_SECTIONS.flatMap((section) => [[section, section] as const, [`__${section}__`, section]])),
  functionTables: ["salt", "__salt__"],
  meaningOf(name: string): CallMeaning | undefined {
    const known = MEANINGS.find(([pattern]) => pattern.test(name))?.[1];
    return known ?? (name.startsWith("match.") ? { kind: "match", matcher: name.slice("match.".length) } : undefined);
  },
};

/** What a file may include and read, in any branch. One that does not parse may include any file. */
export function analyse(source: SourceFile, style: TemplateStyle = SALTCLASS_STYLE): Analysis {
  const asText: Analysis = { files: [], reads: [], targets: [], constants: [], outline: source.text };
  if (!hasTemplateSyntax(source.text)) return asText;
  try {
    return analyseTemplate(compile(source, style).template, SALT_GLOBALS);
  } catch (error) {
    diagnosticsOf(error);
    return { ...asText, files: [{ name: "", isComputed: true, start: 0, end: 0 }] };
  }
}

/**
 * Whether a use in the file at `from` could mean the file at `candidate`. Both paths are from the tree's root.
 * The folders that are searched differ by dialect and by minion, so only the end of the path is compared.
 */
export function mayName({ name, isComputed }: FileUse, from: string, candidate: string): boolean {
  if (isComputed) return `/${candidate}`.endsWith(name.replace(/^.*(?:^|\/)\.\.?\//, "/"));
  const ending = posix.normalize(name.replace(/^salt:\/\//, "")).replace(/^(?:\.{0,2}\/)+/, "");
  // An absolute name holds more than the path from the root.
  const isOfAbsolute = name.startsWith("/") && name.endsWith(`/${candidate}`);
  return isOfAbsolute || candidate === posix.join(posix.dirname(from), name) || `/${candidate}`.endsWith(`/${ending}`);
}
