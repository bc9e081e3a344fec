import { Caches } from "../cache/caches.js";
import type { SourceFile } from "../diagnostics/source.js";
import { render } from "../jinja/render.js";
import { CopiesNeeded, CopyOnWrite } from "../jinja/runtime/copy-on-write.js";
import { compile } from "../jinja/runtime/files.js";
import type { Rendering, TemplateContext, TemplateFiles } from "./context.js";
import { TreeEnvironment, treeLibrary } from "./environment.js";
import { ask, Inputs, type Question } from "./inputs.js";
import { RenderCache } from "./render-cache.js";
import { CallLog } from "./salt/call-log.js";
import type { TemplateStyle } from "./style.js";

export function hasTemplateSyntax(text: string): boolean {
  return /\{[{%#]/.test(text);
}

export interface TemplateOptions {
  readonly caches: Caches;
  /** SaltClass's, if none is given. */
  readonly style?: TemplateStyle | undefined;
}

/** A rendering, with what it depends on. */
export interface TracedRendering {
  readonly rendering: Rendering;
  /** False if the template called Salt or used `random`, so that the same context might give other text. */
  readonly reusable: boolean;
  /** What the template read of its context and files. */
  readonly questions: readonly Question[];
  /** Whether rendering with these is sure to give the same. */
  holdsFor(context: TemplateContext, files: TemplateFiles): boolean;
}

/** A class or node file that holds Jinja. */
export class FileTemplate {
  private readonly variants = new RenderCache();
  /** Set once the template has tried to change a value of its context. From then on it gets copies. */
  private copying = false;

  /** Throws a `TreeError` for a fault of syntax. */
  constructor(
    private readonly source: SourceFile,
    private readonly options: TemplateOptions = { caches: new Caches() },
  ) {
    compile(source, treeLibrary());
  }

  /** Gives the same object whenever the text, its positions and the warnings are the same. Throws a `TreeError`. */
  render(context: TemplateContext, files: TemplateFiles): Rendering {
    return (
      this.variants.find((question) => ask(question, context, files)) ??
      this.evaluate(context, files, context.salt && new CallLog(context.salt))
    );
  }

  trace(context: TemplateContext, files: TemplateFiles): TracedRendering {
    return { rendering: this.render(context, files), reusable: false, questions: [], holdsFor: () => false };
  }

  private evaluate(context: TemplateContext, files: TemplateFiles, calls: CallLog | undefined): Rendering {
    const inputs = new Inputs(context, files);
    const environment = new TreeEnvironment(
      this.source.file,
      inputs,
      new CopyOnWrite(this.copying),
      calls?.caller(),
      this.options.caches,
    );
    try {
      return this.variants.keep(render(this.source, environment), inputs.asked);
    } catch (error) {
      if (!(error instanceof CopiesNeeded)) throw error;
      this.copying = true;
      return this.evaluate(context, files, calls);
    }
  }
}
