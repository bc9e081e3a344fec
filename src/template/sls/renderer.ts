import type { Caches } from "../../base/caches.js";
import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { isTruthy } from "../../base/values/python.js";
import { describeType, EMPTY_MAP, isMap, type Value, type ValueMap } from "../../base/values/value.js";
import { FileLoader, type TemplateInputs, templateOf } from "../file-loader.js";
import type { LoadedFile } from "../loaded-file.js";
import type { RequestMode } from "../request-mode.js";
import { isSopsFile } from "../sops-file.js";
import type { TemplateStyle } from "../style.js";
import { type RendererOptions, renderersOf } from "./shebang.js";

export type { RendererOptions, TemplateInputs };

/** What an SLS file or a top gives once it has been through its renderers. */
export interface RenderedFile<Content> extends Omit<LoadedFile, "root"> {
  /** Empty if the renderers failed. */
  readonly data: ValueMap;
  /** What Salt reads out of the data: a top's targets, or an SLS file's includes. */
  readonly content: Content;
}

/** Adds the fault of a file that holds anything else to `diagnostics`. */
function dictionaryOf({ root, source, isPartial }: LoadedFile, diagnostics: Diagnostic[]): ValueMap {
  const value = root as Value;
  if (isMap(value)) return value;
  // Salt takes whatever is false in Python for an empty file, and one that is partly unknown may well be a dictionary.
  if (isPartial || !isTruthy(value)) return EMPTY_MAP;
  const firstLine = /^( *)(?!---)[^\s#]/m.exec(source.text);
  const position = source.position((firstLine?.index ?? 0) + (firstLine?.[1]?.length ?? 0));
  const message = `the file must be a dictionary, not ${describeType(value)}`;
  const help = typeof value === "string" ? 'a key needs a space after its ":"' : undefined;
  diagnostics.push(diagnostic("error", "invalid-document", message, [position], help));
  return EMPTY_MAP;
}

function noInputs(): never {
  throw new Error("a file that is no template asked for its inputs");
}

/** Salt's `compile_template`, for one kind of file. */
export class Renderer<Content> {
  private readonly loader: FileLoader<RenderedFile<Content>>;

  constructor(
    readContent: (data: ValueMap, diagnostics: Diagnostic[]) => Content,
    private readonly style: TemplateStyle,
    private readonly caches: Caches,
    private readonly options: RendererOptions = {},
  ) {
    const read = (file: LoadedFile): RenderedFile<Content> => {
      const diagnostics = [...file.diagnostics];
      const data = dictionaryOf(file, diagnostics);
      return { ...file, data, content: readContent(data, diagnostics), diagnostics };
    };
    const yaml = { flavour: "salt", tags: [], predictsSalt: true } as const;
    this.loader = new FileLoader({ style, yaml, renderersOf: (source) => renderersOf(source, options), read }, caches);
  }

  /** A fault in the file is among the diagnostics. */
  render(source: SourceFile, inputs: TemplateInputs, mode: RequestMode): RenderedFile<Content> {
    return this.loader.load(source, inputs, mode);
  }

  /** The faults that every minion would meet: any in a plain file, and those of a template's syntax. */
  faultsOf(source: SourceFile): readonly Diagnostic[] {
    try {
      if (!isSopsFile(source.text)) {
        const renderers = renderersOf(source, this.options);
        if (renderers.leftToSalt || templateOf(source, renderers, this.style, this.caches)) return [];
      }
      return this.render(source, noInputs, { forReport: true }).diagnostics;
    } catch (error) {
      return diagnosticsOf(error);
    }
  }
}
