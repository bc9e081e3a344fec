/** A file as it is written, which is what a rename edits and an editor points at. Nothing in this folder renders. */

import { posix } from "node:path";
import type { SourceFile } from "../../base/diagnostics/source.js";
import type { DocumentRules } from "../../classes/document/rules.js";
import { SETTINGS_FILE } from "../../model/settings.js";
import { compile, hasTemplateSyntax } from "../../template/language.js";
import { isSopsFile } from "../../template/sops-file.js";
import { SALT_STYLE, SALTCLASS_STYLE, type TemplateStyle } from "../../template/style.js";
import { type AnyTree, DIALECTS } from "../../workspace/dialects.js";
import { type OutlineScalar, outlineOf } from "./outline.js";
import { type TemplatePaths, templatePathsOf } from "./template-paths.js";

/** What a folder of a tree holds. */
export type FolderKind = "class" | "pillar" | "state";

/** A `class` may be a node's file too. A `fragment` is what a class imports, and any other file is a `template`. */
export type FileKind = FolderKind | "pillar top" | "state top" | "fragment" | "template" | "settings";

/** `folder` is undefined for a file that is in none of the tree's folders. */
export function kindOfFile(tree: AnyTree, path: string, folder: FolderKind | undefined, isTop: boolean): FileKind {
  if ([SETTINGS_FILE, DIALECTS.reclass.configFile].includes(posix.basename(path))) return "settings";
  if (folder === undefined) return tree.kind === "classes" ? "fragment" : "template";
  if (folder === "class") return /\.ya?ml$/.test(path) ? "class" : "fragment";
  if (!path.endsWith(".sls")) return "template";
  return isTop ? `${folder} top` : folder;
}

export class WrittenFile {
  /** It is undefined for a file that is not rendered. The settings change only its whitespace, which moves no word. */
  readonly style: TemplateStyle | undefined;
  /** It is undefined for a file that can hold no reference. */
  readonly syntax: DocumentRules | undefined;
  private scalars: readonly OutlineScalar[] | undefined;

  constructor(
    readonly source: SourceFile,
    readonly kind: FileKind,
    tree: AnyTree,
  ) {
    const classes = tree.kind === "classes" && (kind === "class" || kind === "fragment") ? tree : undefined;
    const isRendered = kind !== "settings" && classes?.settings.jinja !== false && !isSopsFile(source.text);
    this.style = isRendered ? (classes ? SALTCLASS_STYLE : SALT_STYLE) : undefined;
    this.syntax = classes?.syntax;
  }

  outline(): readonly OutlineScalar[] {
    this.scalars ??= this.kind === "template" ? [] : outlineOf(this.source, this.style);
    return this.scalars;
  }

  /** It is undefined for a file with no Jinja. Throws a `TreeError` for one whose Jinja does not parse. */
  templatePaths(): TemplatePaths | undefined {
    const { source, style } = this;
    if (style === undefined || !hasTemplateSyntax(source.text)) return undefined;
    return templatePathsOf(source, compile(source, style).template.body);
  }
}
