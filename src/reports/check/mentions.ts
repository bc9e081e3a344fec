/** What files' text suggests, where running them for the known nodes cannot tell the whole story. */
import { posix } from "node:path";
import { globRegex, isGlob } from "../../base/values/glob.js";
import { type ClassFile, canonicalName } from "../../classes/walk/class-index.js";
import type { Tree } from "../../model/tree.js";
import { hasTemplateSyntax } from "../../template/file-template.js";

const INCLUDE = /\{%[-+]?\s*(?:include|import\w*|from|extends)\s*["']([^"'\n]+)["']/g;
const CLASSES_SECTION = /^classes:.*(?:\n(?![\w"']).*)*/gm;
/** A Jinja statement, a comment, or the section's own key. */
const NO_NAME = /\{%.{0,500}?%\}|#.*|^classes:/gm;
/** A Jinja expression, or a reference. */
const FILLED_IN = /\{\{.{0,500}?\}\}|\$\{.{0,500}?\}|\$<.{0,500}?>/g;
const WORD = /[^\s,[\]"']+/g;

export function isTemplate(tree: Tree, path: string): boolean {
  return tree.settings.jinja && hasTemplateSyntax(tree.cache.textOf(path));
}

/** The paths that these files' templates include or import, at any remove. Such a file need not be a class. */
export function includedBy(tree: Tree, paths: Iterable<string>): Set<string> {
  const included = new Set<string>();
  // The loop also visits the paths that it adds.
  const files = new Set(tree.settings.jinja ? paths : []);
  for (const path of files) {
    for (const [, name = ""] of tree.cache.textOf(path).matchAll(INCLUDE)) {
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
  const section = (tree.cache.textOf(path).match(CLASSES_SECTION) ?? []).join("\n");
  const words = section.replace(NO_NAME, " ").replace(FILLED_IN, "*").match(WORD) ?? [];
  return words.flatMap((word) => tree.naming.absolute(word, from) ?? []);
}

/** The classes among `known` that a name or a glob could mean. */
export function couldMean(name: string, known: ReadonlyMap<string, ClassFile>): ClassFile[] {
  const canonical = canonicalName(name);
  if (!isGlob(canonical)) return [known.get(canonical) ?? []].flat();
  const pattern = globRegex(canonical);
  return [...known.values()].filter((candidate) => pattern.test(candidate.name));
}
