import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import type { FileCache } from "../../sources/file-cache.js";
import type { TreeFile } from "../../sources/files.js";
import { danglingLink } from "../../sources/text.js";
import type { TemplateContext } from "../../template/context.js";
import { type FileFormat, FileLoader } from "../../template/file-loader.js";
import type { RequestMode } from "../../template/request-mode.js";
import { SALTCLASS_STYLE } from "../../template/style.js";
import { templateFiles } from "../../template/template-files.js";
import { TAGS } from "../document/compile.js";
import { type Document, emptyDocument, readDocument } from "../document/document.js";
import type { DocumentRules } from "../document/rules.js";

export function documentFormat(rules: DocumentRules, jinja: boolean): FileFormat<Document> {
  return {
    id: `${rules.id} ${jinja}`,
    style: SALTCLASS_STYLE,
    yaml: { flavour: rules.yaml, tags: TAGS },
    dropsLastNewline: rules.dropsLastNewline,
    resolvesSecrets: true,
    renderersOf: () => ({ jinja, format: "yaml" }),
    read: (file) => readDocument(file, rules),
  };
}

/** Gives the document of a class or a node. */
export class DocumentLoader {
  private readonly loader: FileLoader<Document>;

  constructor(
    private readonly cache: FileCache,
    format: FileFormat<Document>,
  ) {
    this.loader = new FileLoader(format, cache.caches);
  }

  /** A fault in the file is among the document's diagnostics. */
  load(file: TreeFile, template: TemplateContext, mode: RequestMode): Document {
    try {
      const source = this.cache.read(file.path);
      if (source === undefined) throw danglingLink(file.path);
      return this.loader.load(source, () => [template, templateFiles(this.cache, file)], mode);
    } catch (error) {
      return emptyDocument(file.path, diagnosticsOf(error));
    }
  }
}
