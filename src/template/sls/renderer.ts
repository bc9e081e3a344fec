import type { Cache, Caches } from "../../base/caches.js";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { measured, type Profile } from "../../base/diagnostics/profile.js";
import type { Source, SourceFile } from "../../base/diagnostics/source.js";
import { diagnosticsOf, fault } from "../../base/diagnostics/tree-error.js";
import { isTruthy } from "../../base/values/python.js";
import { describeType, EMPTY_MAP, isMap, type Value, type ValueMap } from "../../base/values/value.js";
import type { RequestMode } from "../../model/resolution.js";
import { holdsPgp } from "../../secrets/pgp-text.js";
import { parseData } from "../../yaml/data.js";
import type { ContextChanges, Rendering, TemplateContext, TemplateFiles } from "../context.js";
import { FileTemplate, hasTemplateSyntax } from "../file-template.js";
import type { TemplateStyle } from "../style.js";
import { renderJson } from "./json.js";
import { decryptText, decryptValues, firstPgpBlock, type MarkedSource, markOpaque, noKeys } from "./opaque.js";
import { type Renderers, renderersOf } from "./shebang.js";

/** What a file gives once it has been through its renderers. `data` is empty if they failed. */
export interface RenderedFile<Content> {
  readonly file: string;
  readonly data: ValueMap;
  /** What Salt reads out of the data: a top's targets, or an SLS file's includes. */
  readonly content: Content;
  readonly diagnostics: readonly Diagnostic[];
  /** Why some of the data is unknown or left out. Only a report gets such data. */
  readonly unanswered: readonly Diagnostic[];
  readonly changes: ContextChanges;
}

/** What a template needs. It is asked for only if the file is one. */
export type TemplateInputs = () => readonly [TemplateContext, TemplateFiles];

interface Compiled<Content> {
  readonly renderers: Renderers;
  readonly template: FileTemplate | undefined;
  /** By the file itself, or by each output of its template. */
  readonly parsed: WeakMap<Source, RenderedFile<Content>>;
}

/** Estimates of a file's syntax tree, or of its parsed data. */
const BYTES_A_FILE = 1000;
const BYTES_A_CHARACTER = 30;

function isRendering(source: Source): source is Rendering {
  return "unanswered" in source;
}

function asDictionary(value: Value, source: Source): ValueMap {
  if (isMap(value)) return value;
  // Salt takes whatever is false in Python for an empty file.
  if (!isTruthy(value)) return EMPTY_MAP;
  const firstLine = /^( *)(?!---)[^\s#]/m.exec(source.text);
  const position = source.position((firstLine?.index ?? 0) + (firstLine?.[1]?.length ?? 0));
  const help = typeof value === "string" ? 'a key needs a space after its ":"' : undefined;
  throw fault("invalid-document", `the file must be a dictionary, not ${describeType(value)}`, [position], help);
}

/** `marks` says which of the text is secret or unknown, where any is. Throws a `TreeError`. */
function dataOf(text: Source, { format }: Renderers, marks: MarkedSource | undefined): ValueMap {
  const value = format === "json" ? renderJson(text) : parseData(text);
  if (marks === undefined) return asDictionary(value, text);
  // A file that is one unknown value may well be a dictionary.
  if (!isMap(value) && marks.opacityAt(0, text.text.length) === "unknown") return EMPTY_MAP;
  return asDictionary(markOpaque(value, marks), text);
}

/** Salt's `compile_template`, for one kind of file. It parses a file, or one output of a template, only once. */
export class Renderer<Content> {
  private readonly compiled: Cache<SourceFile, Compiled<Content>>;

  constructor(
    private readonly read: (data: ValueMap, diagnostics: Diagnostic[]) => Content,
    private readonly style: TemplateStyle,
    private readonly caches: Caches,
  ) {
    this.compiled = caches.create("SLS files");
  }

  /** A fault in the file is among the diagnostics. */
  render(source: SourceFile, inputs: TemplateInputs, mode: RequestMode): RenderedFile<Content> {
    const { profile } = mode;
    try {
      const compiled = this.compiled.get(source) ?? this.compile(source, profile);
      const { renderers, template } = compiled;
      const text = template ? measured(profile, "rendering", source.file, () => template.render(...inputs())) : source;
      const isEncrypted = (renderers.gpgOnText || renderers.gpgOnValues) && holdsPgp(text.text);
      if (!isEncrypted) return this.parse(text, compiled, profile);
      return measured(profile, "decrypting", source.file, () => this.decrypt(text, compiled, mode));
    } catch (error) {
      return this.result(source, EMPTY_MAP, diagnosticsOf(error));
    }
  }

  /** The faults that every minion would meet: any in a plain file, and those of a template's syntax. */
  faultsOf(source: SourceFile): readonly Diagnostic[] {
    try {
      const compiled = this.compiled.get(source) ?? this.compile(source, undefined);
      if (compiled.template !== undefined || compiled.renderers.gpgOnText) return [];
      return this.parse(source, compiled, undefined).diagnostics;
    } catch (error) {
      return diagnosticsOf(error);
    }
  }

  private compile(source: SourceFile, profile: Profile | undefined): Compiled<Content> {
    const { caches, style } = this;
    const renderers = renderersOf(source);
    const isTemplate = renderers.jinja && (hasTemplateSyntax(source.text) || /^#jinja2:/m.test(source.text));
    const template = isTemplate
      ? measured(profile, "parsing", source.file, () => new FileTemplate(source, { caches, style }))
      : undefined;
    const compiled = { renderers, template, parsed: new WeakMap<Source, RenderedFile<Content>>() };
    return this.compiled.set(source, compiled, BYTES_A_FILE + BYTES_A_CHARACTER * source.text.length);
  }

  private parse(
    text: Source,
    { renderers, parsed }: Compiled<Content>,
    profile: Profile | undefined,
  ): RenderedFile<Content> {
    let rendered = parsed.get(text);
    if (rendered !== undefined) return rendered;
    const marks = isRendering(text) && text.hasOpaqueText ? text : undefined;
    try {
      rendered = this.result(
        text,
        measured(profile, "parsing", text.file, () => dataOf(text, renderers, marks)),
      );
    } catch (error) {
      rendered = this.result(text, EMPTY_MAP, diagnosticsOf(error));
    }
    parsed.set(text, rendered);
    return rendered;
  }

  /** Nothing decrypted is kept here. It stays with the keyring, which knows whose keys opened it. */
  private decrypt(text: Source, compiled: Compiled<Content>, mode: RequestMode): RenderedFile<Content> {
    const { renderers } = compiled;
    const plaintext = renderers.gpgOnText ? decryptText(text, mode) : undefined;
    if (plaintext !== undefined) {
      return this.result(text, dataOf(plaintext, renderers, mode.forReport ? plaintext : undefined));
    }
    const asWritten = this.parse(text, compiled, mode.profile);
    // A report with no key for `gpg|yaml` still knows the shape of a file whose messages are each one value.
    const keys = renderers.gpgOnText ? undefined : mode.keys;
    if (asWritten.data.size > 0) return this.result(text, decryptValues(asWritten.data, { ...mode, keys }));
    if (!renderers.gpgOnText) return asWritten;
    const unknown = this.result(text, EMPTY_MAP);
    return {
      ...unknown,
      unanswered: [...unknown.unanswered, ...noKeys(text.position(firstPgpBlock(text))).diagnostics],
    };
  }

  private result(text: Source, data: ValueMap, faults: readonly Diagnostic[] = []): RenderedFile<Content> {
    const { warnings = [], unanswered = [], changes = {} } = isRendering(text) ? text : {};
    const diagnostics = [...warnings, ...faults];
    return { file: text.file, data, content: this.read(data, diagnostics), diagnostics, unanswered, changes };
  }
}
