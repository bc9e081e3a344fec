import type { Caches } from "../base/caches.js";
import type { SourceFile } from "../base/diagnostics/source.js";
import { render } from "../jinja/render.js";
import { CopiesNeeded } from "../jinja/runtime/copy-on-write.js";
import type { Guess } from "../jinja/runtime/unknowns.js";
import type { Rendering, TemplateContext, TemplateFiles } from "./context.js";
import { type FileSetup, TreeEnvironment } from "./environment.js";
import { type Asked, ask } from "./inputs.js";
import { type Compiled, compile } from "./language.js";
import { soundestOf } from "./partial.js";
import { fitPlaceholders } from "./placeholders.js";
import { RenderCache } from "./render-cache.js";
import { CallLog } from "./salt/call-log.js";
import { SALTCLASS_STYLE, type TemplateStyle } from "./style.js";
import { Variant } from "./variant.js";

export { hasTemplateSyntax } from "./language.js";

export interface TemplateOptions {
  readonly caches: Caches;
  /** SaltClass's, if none is given. */
  readonly style?: TemplateStyle | undefined;
}

interface Evaluation {
  readonly variant: Variant;
  readonly asked: readonly Asked[];
  readonly reusable: boolean;
  /** Whether the text has a block that depends on an unknown value. */
  readonly guessed: boolean;
}

/** A class, node or SLS file that holds Jinja. */
export class FileTemplate {
  private readonly compiled: Compiled;
  private readonly setup: FileSetup;
  private readonly renders: RenderCache;
  /** Set once the template has tried to change a value of its context. From then on it gets copies. */
  private copying = false;

  /** Throws a `TreeError` for a fault of syntax. */
  constructor(source: SourceFile, { caches, style = SALTCLASS_STYLE }: TemplateOptions) {
    this.compiled = compile(source, style);
    this.setup = { file: source.file, style: style.name, language: this.compiled.language, caches };
    this.renders = new RenderCache(caches, 2 * source.text.length);
  }

  /** Gives the same object whenever the text, its positions and the diagnostics are the same. Throws a `TreeError`. */
  render(context: TemplateContext, files: TemplateFiles): Rendering {
    const kept = this.renders.find((question) => ask(question, context, files));
    return kept ?? this.renderAnew(context, files);
  }

  private renderAnew(context: TemplateContext, files: TemplateFiles): Variant {
    const calls = context.salt && new CallLog(context.salt);
    const evaluate = (guess: Guess): Evaluation => this.evaluate(context, files, calls, guess);
    const { variant, asked, reusable, guessed } = evaluate("placeholder");
    // A guess changes only what is written, so each evaluation asks the same questions.
    const soundest = guessed ? soundestOf(variant, (guess) => evaluate(guess).variant) : variant;
    return this.renders.keep(soundest, asked, reusable);
  }

  private evaluate(
    context: TemplateContext,
    files: TemplateFiles,
    calls: CallLog | undefined,
    guess: Guess,
  ): Evaluation {
    const attempt = { context, files, salt: calls?.caller(), copying: this.copying, guess };
    const environment = new TreeEnvironment(this.setup, attempt);
    try {
      const rendered = render(this.compiled.template, environment);
      const { output } = rendered;
      const text = output.hasUnknown ? fitPlaceholders(output) : output.text;
      return {
        variant: new Variant(rendered, text + this.compiled.ending, environment.changes),
        asked: environment.inputs.asked,
        reusable: !rendered.volatile,
        guessed: environment.unknowns.guessed,
      };
    } catch (error) {
      if (!(error instanceof CopiesNeeded)) throw error;
      this.copying = true;
      return this.evaluate(context, files, calls, guess);
    }
  }
}
