/** What files' text suggests, where running them for the known nodes cannot tell the whole story. */
import { posix } from "node:path";
import { type ClassFile, canonicalName } from "../../hierarchy/class-index.js";
import type { Tree } from "../../hierarchy/dialect.js";
import { hasTemplateSyntax } from "../../template/file-template.js";
import { globRegex, isGlob } from "../../values/glob.js";
import { textOf } from "../lone-class.js";

const INCLUDE = /\{%[-+]?\s*(?:include|import\w*|from|extends)\s*["']([^"'\n]+)["']/g;
const CLASSES_SECTION = /^classes:.*(?:\n(?![\w"']).*)*/gm;

export function isTemplate(tree: Tree, path: string): boolean {
  return tree.settings.jinja && hasTemplateSyntax(textOf(tree, path));
}

/** The paths that these files' templates include or import, at any remove. Such a file need not be a class. */
export function includedBy(tree: Tree, paths: Iterable<string>): Set<string> {
  const included = new Set<string>();
  const files = new Set(tree.settings.jinja ? paths : []);
  for (const path of files) {
    for (const [, name = ""] of textOf(tree, path).matchAll(INCLUDE)) {
      for (const candidate of [posix.join(posix.dirname(path), name), posix.join(".", name)]) {
        if (candidate.startsWith("../")) continue;
        included.add(candidate);
        files.add(candidate);
      }
    }
  }
  return included;
}

/** The names in a file's `classes`, in every branch of its template, with `*` for what is filled in. */
export function namesIn(tree: Tree, path: string, from: ClassFile | undefined): string[] {
  const section = (textOf(tree, path).match(CLASSES_SECTION) ?? []).join("\n");
  const open = section
    .replace(/\{%.{0,500}?%\}|#.*|^classes:/gm, " ")
    .replace(/\{\{.{0,500}?\}\}|\$\{.{0,500}?\}|\$<.{0,500}?>/g, "*");
  return (open.match(/[^\s,[\]"']+/g) ?? []).flatMap((word) => tree.naming.absolute(word, from) ?? []);
}

/** The classes among `known` that a name or a glob could mean. */
export function couldMean(name: string, known: ReadonlyMap<string, unknown>): string[] {
  const canonical = canonicalName(name);
  if (!isGlob(canonical)) return known.has(canonical) ? [canonical] : [];
  const pattern = globRegex(canonical);
  return [...known.keys()].filter((candidate) => pattern.test(candidate));
}
