import type { Caches } from "../../base/caches.js";
import type { SourceFile } from "../../base/diagnostics/source.js";
import { RenderError, render } from "../../jinja/render.js";
import { CopiesNeeded } from "../../jinja/runtime/copy-on-write.js";
import type { Guess } from "../../jinja/runtime/unknowns.js";
import type { Rendering, TemplateContext, TemplateFiles } from "../context.js";
import { type Compiled, compile } from "../language.js";
import type { RequestMode, Suspect } from "../request-mode.js";
import { CallLog } from "../salt/call-log.js";
import { SALTCLASS_STYLE, type TemplateStyle } from "../style.js";
import { type FileSetup, TreeEnvironment } from "./environment.js";
import { type AskedInput, ask, type RenderRequest } from "./inputs.js";
import { mayReadMore, soundestOf } from "./partial.js";
import { fitPlaceholders } from "./placeholders.js";
import { RenderCache } from "./render-cache.js";
import { Variant } from "./variant.js";

export interface TemplateOptions {
  readonly caches: Caches;
  /** SaltClass's, if none is given. */
  readonly style?: TemplateStyle | undefined;
}

interface RenderOutcome {
  readonly variant: Variant;
  readonly asked: readonly AskedInput[];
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
  render(context: TemplateContext, files: TemplateFiles, mode: RequestMode = {}): Rendering {
    const request = { context, files, mode };
    const tell = (suspects: readonly Suspect[]): void => {
      for (const suspect of suspects) mode.guess?.learn(context.minionId, suspect);
    };
    try {
      const variant = this.renders.find((question) => ask(question, request)) ?? this.renderAnew(request);
      tell(variant.suspects);
      return variant;
    } catch (error) {
      if (error instanceof RenderError) tell(error.suspects);
      throw error;
    }
  }

  private renderAnew(request: RenderRequest): Variant {
    const { context, mode } = request;
    const calls = context.salt && new CallLog(context.salt, mode.profile);
    const evaluate = (guess: Guess): RenderOutcome =>
      this.evaluate(request, calls, guess, context.tracksReads === true);
    const { variant, asked, reusable, guessed } = evaluate("placeholder");
    // A guess changes only what is written, so each evaluation asks the same questions.
    const soundest = guessed ? soundestOf(variant, (guess) => evaluate(guess).variant) : variant;
    return this.renders.keep(soundest, asked, reusable);
  }

  private evaluate(
    request: RenderRequest,
    calls: CallLog | undefined,
    guess: Guess,
    tracksReads: boolean,
  ): RenderOutcome {
    const { context, files, mode } = request;
    const attempt = { context, files, mode, salt: calls?.caller(), copying: this.copying, guess, tracksReads };
    const environment = new TreeEnvironment(this.setup, attempt);
    const { unknowns } = environment.tracking;
    try {
      const rendered = render(this.compiled.template, environment);
      const { output } = rendered;
      const text = (output.hasUnknown ? fitPlaceholders(output) : output.text) + this.compiled.ending;
      return {
        variant: new Variant(rendered, text, environment.changes, mayReadMore(rendered, unknowns), unknowns.guessed),
        asked: environment.inputs.asked,
        reusable: !rendered.isVolatile && !rendered.callsSalt,
        guessed: unknowns.guessed,
      };
    } catch (error) {
      // The message for a missing key of the pillar can name the file that sets it, so this runs again to learn the key.
      const needsReads =
        error instanceof RenderError && error.isOfMiss && !tracksReads && this.setup.style !== "saltclass";
      if (needsReads) return this.evaluate(request, calls, guess, true);
      if (!(error instanceof CopiesNeeded)) throw error;
      this.copying = true;
      return this.evaluate(request, calls, guess, tracksReads);
    }
  }
}
