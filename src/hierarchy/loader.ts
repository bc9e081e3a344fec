import { posix } from "node:path";
import { SourceFile } from "../diagnostics/source.js";
import { diagnosticsOf, TreeError } from "../diagnostics/tree-error.js";
import { type Document, emptyDocument, readDocument } from "../document/document.js";
import type { Settings } from "../engine/settings.js";
import type { FileCache, WatchedFile } from "../sources/file-cache.js";
import { isWithin } from "../sources/files.js";
import { danglingLink, unreadable } from "../sources/text.js";
import type { Rendering, TemplateContext, TemplateFiles } from "../template/context.js";
import { FileTemplate, hasTemplateSyntax } from "../template/file-template.js";

interface Loaded {
  readonly watched: WatchedFile;
  readonly source: SourceFile;
  readonly content: Document | FileTemplate;
}

/** A node's file serves only that node. Past this many, parsing one again costs less than the memory to keep it. */
const KEPT_NODES = 1500;

/** Gives each file's document, and parses a file, or one output of a template, only once. */
export class Loader {
  /** Rises with each template that is rendered, for answers that can be kept only if none was. */
  renders = 0;
  private nodesMet = 0;
  private readonly loaded = new Map<string, Loaded>();
  private readonly rendered = new WeakMap<Rendering, Document>();

  constructor(
    private readonly cache: FileCache,
    private readonly settings: Settings,
  ) {}

  /** A fault in the file is among the document's diagnostics. */
  load(path: string, context: TemplateContext): Document {
    try {
      const content = this.contentOf(path);
      if (!(content instanceof FileTemplate)) return content;
      this.renders++;
      const rendering = content.render(context, this.filesFor(path));
      const document = this.rendered.get(rendering) ?? readDocument(path, rendering, this.settings, rendering.warnings);
      this.rendered.set(rendering, document);
      return document;
    } catch (error) {
      return emptyDocument(path, diagnosticsOf(error));
    }
  }

  private contentOf(path: string): Document | FileTemplate {
    const loaded = this.loaded.get(path);
    const watched = loaded?.watched ?? this.cache.file(path);
    const source = watched.current();
    if (source instanceof TreeError) throw source;
    if (source === undefined) throw danglingLink(path);
    if (source === loaded?.source) return loaded.content;
    const content = this.compile(source);
    const isClass = path.startsWith(`${this.settings.classesDir}/`);
    if (loaded !== undefined || isClass || this.nodesMet++ < KEPT_NODES)
      this.loaded.set(path, { watched, source, content });
    return content;
  }

  private compile(source: SourceFile): Document | FileTemplate {
    const { file, text } = source;
    if (this.settings.jinja && hasTemplateSyntax(text)) return new FileTemplate(source);
    const shortened = this.settings.dialect.dropsLastNewline && text.endsWith("\n");
    return readDocument(file, shortened ? new SourceFile(file, text.slice(0, -1)) : source, this.settings);
  }

  /** A linked folder of classes is part of the tree, so its classes can include what lies beside them. */
  private filesFor(template: string): TemplateFiles {
    const { files } = this.cache;
    const { classesDir, nodesDir } = this.settings;
    const home = template.startsWith(`${classesDir}/`) ? classesDir : nodesDir;
    const inTree = (path: string): boolean => {
      const real = files.realPath(path);
      for (let folder = posix.dirname(template); real !== undefined; folder = posix.dirname(folder)) {
        if (isWithin(real, files.realPath(folder) ?? "\0")) return true;
        if (folder.length <= home.length) return isWithin(real, files.realPath(".") ?? "\0");
      }
      return false;
    };
    return {
      include: (path: string): SourceFile | undefined => {
        try {
          return inTree(path) ? this.cache.read(path) : undefined;
        } catch (error) {
          throw error instanceof TreeError ? error : unreadable(path, error);
        }
      },
    };
  }
}
