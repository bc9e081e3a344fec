/** What files may bring in on any minion, where running them for the known nodes cannot tell the whole story. */

import { SourceFile } from "../../base/diagnostics/source.js";
import { globRegex, isGlob } from "../../base/values/glob.js";
import type { ClassTree } from "../../classes/resolve/class-tree.js";
import { canonicalName } from "../../classes/walk/class-index.js";
import type { ClassFile } from "../../model/tree.js";
import { analyse, mayName } from "../../template/analyse.js";
import { hasTemplateSyntax } from "../../template/language.js";

const COMMENT = /#.*/g;
const REFERENCE = /\$\{.{0,500}?\}|\$<.{0,500}?>/g;
const WORD = /[^\s,[\]"']+/g;

export function isTemplate(tree: ClassTree, path: string): boolean {
  return tree.settings.jinja && hasTemplateSyntax(tree.cache.textOf(path));
}

function sourceOf({ cache }: ClassTree, path: string): SourceFile {
  return new SourceFile(path, cache.textOf(path));
}

/**
 * The candidates that these files' templates include or import by name, in any branch. Such a file need not be a class.
 * A name that is computed up to its ending could mean nearly any file, and so excuses none.
 */
export function importedAmong(
  tree: ClassTree,
  importers: Iterable<string>,
  candidates: readonly string[],
): Set<string> {
  const imported = new Set<string>();
  // The loop also visits the paths that it adds.
  const paths = new Set(importers);
  for (const path of paths) {
    const uses = isTemplate(tree, path) ? analyse(sourceOf(tree, path)).files : [];
    for (const use of uses.filter(({ name, isComputed }) => !isComputed || name.includes("/"))) {
      for (const candidate of candidates.filter((each) => mayName(use, path, each))) {
        imported.add(candidate);
        paths.add(candidate);
      }
    }
  }
  return imported;
}

/**
 * The words of a template's outline, with `*` for what it prints. With `sections`, only those under such top-level keys.
 * The text may be too broken to parse as YAML, so a section is found by its indentation.
 */
export function wordsUnder(outline: string, sections: string | undefined): string[] {
  // A tag between two names parts them, and the padding after a printed value does not.
  const text = outline.replace(/\*\0+/g, "*").replace(/\0+/g, " ");
  const parts = sections ? text.match(new RegExp(`(?<=^(?:${sections}):).*(?:\\n(?![\\w"']).*)*`, "gm")) : [text];
  return (parts ?? []).join("\n").replace(COMMENT, " ").match(WORD) ?? [];
}

/** The names in a file's `classes`, in every branch of its template, with `*` for what is filled in. */
export function namesIn(tree: ClassTree, path: string, from: ClassFile | undefined): string[] {
  const source = sourceOf(tree, path);
  const words = wordsUnder(tree.settings.jinja ? analyse(source).outline : source.text, "classes");
  return words.flatMap((word) => tree.naming.absolute(word.replace(REFERENCE, "*"), from) ?? []);
}

/** The classes among `known` that a name or a glob could mean. */
export function couldMean(name: string, known: ReadonlyMap<string, ClassFile>): ClassFile[] {
  const canonical = canonicalName(name);
  if (!isGlob(canonical)) return [known.get(canonical) ?? []].flat();
  const pattern = globRegex(canonical);
  return [...known.values()].filter((candidate) => pattern.test(candidate.name));
}
