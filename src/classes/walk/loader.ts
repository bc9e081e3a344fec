import type { Cache, Caches } from "../../base/caches.js";
import { measured } from "../../base/diagnostics/profile.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import type { RequestMode } from "../../model/resolution.js";
import type { FileCache } from "../../sources/file-cache.js";
import type { TreeFile } from "../../sources/files.js";
import { danglingLink } from "../../sources/text.js";
import type { Rendering, TemplateContext } from "../../template/context.js";
import { FileTemplate, hasTemplateSyntax } from "../../template/file-template.js";
import { isSopsFile, openSopsFile, plaintextsOf } from "../../template/sops-file.js";
import { templateFiles } from "../../template/template-files.js";
import { type Document, emptyDocument, readDocument } from "../document/document.js";
import type { DocumentRules } from "../document/rules.js";

/** What a file weighs once it is parsed, measured on class files. */
const BYTES_A_FILE = 1000;
const BYTES_A_CHARACTER = 16;

export interface LoadContext {
  readonly template: TemplateContext;
  readonly mode: RequestMode;
}

/** A file that has been read as far as it can be without knowing the node or the keys. */
type Prepared = (file: TreeFile, context: LoadContext, cache: FileCache) => Document;

/** Gives each file's document, and parses a file, or one output of a template, only once. */
export class Loader {
  private readonly prepared: Cache<SourceFile, Prepared>;
  private readonly format: Format;

  constructor(
    private readonly cache: FileCache,
    rules: DocumentRules,
    jinja: boolean,
  ) {
    this.prepared = cache.caches.shared("documents", `${rules.id} ${jinja}`);
    this.format = { rules, jinja, caches: cache.caches };
  }

  /** A fault in the file is among the document's diagnostics. */
  load(file: TreeFile, context: LoadContext): Document {
    try {
      const source = this.cache.read(file.path);
      if (source === undefined) throw danglingLink(file.path);
      const prepared = this.prepared.get(source) ?? this.prepare(source, context.mode);
      return prepared(file, context, this.cache);
    } catch (error) {
      return emptyDocument(file.path, diagnosticsOf(error));
    }
  }

  private prepare(source: SourceFile, { profile }: RequestMode): Prepared {
    const prepared = measured(profile, "parsing", source.file, () => prepareFile(source, this.format));
    return this.prepared.set(source, prepared, BYTES_A_FILE + BYTES_A_CHARACTER * source.text.length);
  }
}

interface Format {
  readonly rules: DocumentRules;
  readonly jinja: boolean;
  readonly caches: Caches;
}

/** Other engines may share the result, so it keeps nothing of the one that made it. */
function prepareFile(source: SourceFile, format: Format): Prepared {
  const { file, text } = source;
  if (isSopsFile(text)) return prepareSops(source, format);
  if (format.jinja && hasTemplateSyntax(text)) return prepareTemplate(source, format);
  const isShortened = format.rules.dropsLastNewline && text.endsWith("\n");
  const document = readDocument(file, isShortened ? new SourceFile(file, text.slice(0, -1)) : source, format.rules);
  return () => document;
}

function prepareTemplate(source: SourceFile, { rules, caches }: Format): Prepared {
  const template = new FileTemplate(source, { caches });
  const documents = new WeakMap<Rendering, Document>();
  return (file, { template: context, mode: { profile } }, cache) => {
    const rendering = measured(profile, "rendering", file.path, () =>
      template.render(context, templateFiles(cache, file)),
    );
    const document =
      documents.get(rendering) ??
      measured(profile, "parsing", file.path, () => readDocument(file.path, rendering, rules, { rendering }));
    documents.set(rendering, document);
    return document;
  };
}

function prepareSops(source: SourceFile, { rules }: Format): Prepared {
  // By the plaintexts, which the keyring keeps. So a request without those keys never gets the opened document.
  const documents = new WeakMap<object, Document>();
  return (file, { mode: { profile, keys, forReport = false } }) => {
    const plaintexts = measured(profile, "decrypting", file.path, () => plaintextsOf(source, keys, forReport));
    const document =
      documents.get(plaintexts ?? source) ??
      readDocument(file.path, source, rules, { decrypt: (parsed) => openSopsFile(parsed, source, plaintexts) });
    documents.set(plaintexts ?? source, document);
    return document;
  };
}
