/**
 * The one way from a file to its data, for classes, nodes, SLS files and tops:
 *
 *     a SOPS file     is parsed, and its values are decrypted
 *     any other       is rendered if it is a template; parsed; marked where its text is secret or unknown; and
 *                     decrypted before or after the parsing, if its first line names the gpg renderer
 *
 * A file, or one output of a template, is parsed only once.
 */

import type { Cache, Caches } from "../base/caches.js";
import { measured } from "../base/diagnostics/profile.js";
import { SourceFile } from "../base/diagnostics/source.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import { revealed } from "../base/values/value.js";
import { RenderError } from "../jinja/render.js";
import { holdsPgp } from "../secrets/pgp-text.js";
import type { ReadOptions } from "../yaml/read.js";
import type { TemplateContext, TemplateFiles } from "./context.js";
import { hasTemplateSyntax } from "./language.js";
import { emptyFile, type LoadedFile } from "./loaded-file.js";
import { refuseMergeConflict } from "./parse/merge-conflict.js";
import { decryptFile, parseFile } from "./parse/parse-file.js";
import { rewrite } from "./parse/rewrite.js";
import { FileTemplate } from "./render/file-template.js";
import type { RequestMode } from "./request-mode.js";
import { renderInSalt } from "./sls/salt-renderer.js";
import type { Renderers } from "./sls/shebang.js";
import { isSopsFile, openSopsFile, plaintextsOrLack, unopenedOnMinion } from "./sops-file.js";
import type { TemplateStyle } from "./style.js";

export type { LoadedFile };

/** Estimates of a file's syntax tree, or of its parsed data. */
const BYTES_A_FILE = 1000;
const BYTES_A_CHARACTER = { yaml: 16, template: 30 };

/** What a template needs. It is asked for only if the file is one. */
export type TemplateInputs = () => readonly [TemplateContext, TemplateFiles];

/** One kind of file. */
export interface FileFormat<Content> {
  /** Loaders whose formats have one id share what they keep, so it must name all that `Content` depends on. */
  readonly id?: string;
  readonly style: TemplateStyle;
  readonly yaml: ReadOptions;
  /** Whether a file that is no template loses its last newline, as a template does. */
  readonly dropsLastNewline?: boolean;
  /**
   * True if the reader looks after secrets itself. They are then `Opaque` outside a report too, and a SOPS file that
   * there is no key for loads as `locked`.
   */
  readonly resolvesSecrets?: boolean;
  /** Throws a `TreeError`. */
  renderersOf(source: SourceFile): Renderers;
  read(file: LoadedFile): Content;
}

/** A file that has been read as far as it can be without knowing the node or the keys. */
type Prepared<Content> = (inputs: TemplateInputs, mode: RequestMode) => Content;

export class FileLoader<Content> {
  private readonly prepared: Cache<SourceFile, Prepared<Content>>;

  constructor(
    private readonly format: FileFormat<Content>,
    private readonly caches: Caches,
  ) {
    this.prepared = format.id === undefined ? caches.create("documents") : caches.shared("documents", format.id);
  }

  /** A fault in the file is among the diagnostics that the format's `read` gets. */
  load(source: SourceFile, inputs: TemplateInputs, mode: RequestMode): Content {
    try {
      return (this.prepared.get(source) ?? this.prepare(source, mode))(inputs, mode);
    } catch (error) {
      const reads = error instanceof RenderError ? { pillarReads: error.reads, failedRead: error.failedRead } : {};
      return this.format.read({ ...emptyFile(source), diagnostics: diagnosticsOf(error), ...reads });
    }
  }

  private prepare(source: SourceFile, { profile }: RequestMode): Prepared<Content> {
    const prepared = measured(profile, "parsing", source.file, () => prepareFile(source, this.format, this.caches));
    const perCharacter = BYTES_A_CHARACTER[hasTemplateSyntax(source.text) ? "template" : "yaml"];
    return this.prepared.set(source, prepared, BYTES_A_FILE + perCharacter * source.text.length);
  }
}

/** For the Jinja source of a managed file, whose text is the `source` of what is loaded. */
export function textLoader(style: TemplateStyle, caches: Caches): FileLoader<LoadedFile> {
  const renderers: Renderers = { jinja: true, format: "text" };
  const yaml: ReadOptions = { flavour: "salt", tags: [] };
  return new FileLoader({ style, yaml, renderersOf: () => renderers, read: (file) => file }, caches);
}

/** Undefined for a file that is no template. Throws a `TreeError` for a fault of syntax. */
export function templateOf(
  source: SourceFile,
  { jinja }: Renderers,
  style: TemplateStyle,
  caches: Caches,
): FileTemplate | undefined {
  const hasOptions = style.name !== "saltclass" && /^#jinja2:/m.test(source.text);
  if (!jinja || !(hasOptions || hasTemplateSyntax(source.text))) return undefined;
  refuseMergeConflict(source);
  return new FileTemplate(source, { caches, style });
}

/** Other engines may share the result, so it keeps nothing of the one that made it. */
function prepareFile<Content>(source: SourceFile, format: FileFormat<Content>, caches: Caches): Prepared<Content> {
  if (isSopsFile(source.text)) return prepareSops(source, format);
  const renderers = format.renderersOf(source);
  const { leftToSalt } = renderers;
  if (leftToSalt) return (inputs, mode) => format.read(renderInSalt(source, leftToSalt, inputs()[0], mode));
  const template = templateOf(source, renderers, format.style, caches);
  const usesGpg = renderers.gpgOnText || renderers.gpgOnValues;
  if (template === undefined && !usesGpg) {
    const isShortened = format.dropsLastNewline && source.text.endsWith("\n");
    const text = isShortened ? new SourceFile(source.file, source.text.slice(0, -1)) : source;
    const content = format.read(parseFile(emptyFile(text), renderers, format.yaml, false));
    return () => content;
  }
  const contents = new ContentsByMode<Content>();
  return (inputs, mode) => {
    const { profile } = mode;
    const rendering = template && measured(profile, "rendering", source.file, () => template.render(...inputs(), mode));
    const text = rendering ?? source;
    if (usesGpg && holdsPgp(text.text)) {
      // Nothing decrypted is kept here. It stays with the keyring, which knows whose keys opened it.
      const decrypt = (): LoadedFile => decryptFile(emptyFile(text, rendering), renderers, format.yaml, mode);
      return format.read(measured(profile, "decrypting", source.file, decrypt));
    }
    const marks = keepsMarks(format, mode);
    const parse = (): LoadedFile => parseFile(emptyFile(text, rendering), renderers, format.yaml, marks);
    return contents.get(text, marks, () => measured(profile, "parsing", source.file, () => format.read(parse())));
  };
}

function keepsMarks({ resolvesSecrets }: FileFormat<unknown>, { forReport }: RequestMode): boolean {
  return resolvesSecrets === true || forReport === true;
}

/** What was read from each text, or with each set of plaintexts, for as long as that lives. */
class ContentsByMode<Content> {
  private readonly marked = new WeakMap<object, Content>();
  private readonly revealed = new WeakMap<object, Content>();

  get(key: object, isMarked: boolean, read: () => Content): Content {
    const contents = isMarked ? this.marked : this.revealed;
    const content = contents.get(key) ?? read();
    contents.set(key, content);
    return content;
  }
}

function prepareSops<Content>(source: SourceFile, format: FileFormat<Content>): Prepared<Content> {
  if (format.style.name === "state") throw unopenedOnMinion(source);
  const contents = new ContentsByMode<Content>();
  const renderers: Renderers = { jinja: false, format: "yaml" };
  return (_, mode) => {
    const opened = measured(mode.profile, "decrypting", source.file, () => plaintextsOrLack(source, mode.keys));
    const marks = keepsMarks(format, mode);
    if (opened instanceof TreeError && !marks) throw opened;
    const [plaintexts, locked] = opened instanceof TreeError ? [undefined, opened.diagnostics] : [opened, undefined];
    // The keyring keeps the plaintexts, so a request that lacks those keys never gets what was read with them.
    return contents.get(plaintexts ?? source, marks, () => {
      const file = parseFile(emptyFile(source), renderers, format.yaml, marks);
      const root = openSopsFile(file.root, source, plaintexts);
      return format.read({ ...file, root: marks ? root : rewrite(root, { scalar: revealed }), locked });
    });
  };
}
