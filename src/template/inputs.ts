import type { SourceFile } from "../base/diagnostics/source.js";
import type { Lookup } from "../base/values/lookup.js";
import type { Key, Value } from "../base/values/value.js";
import { spend } from "../jinja/python/fuel.js";
import type { TemplateContext, TemplateFiles } from "./context.js";
import { type Answer, signature } from "./signature.js";

export type Section = "grains" | "pillar" | "opts";

/** One thing that a template asks of the world. A section with no key is the whole of it. */
export type Question =
  | { readonly about: "id" }
  | { readonly about: "tracking" }
  | { readonly about: "file"; readonly path: string }
  | { readonly about: "variable"; readonly name: string }
  | { readonly about: "variable names" }
  | { readonly about: Section; readonly key: Key | undefined };

/** A question, with the signature of its answer. */
export type Asked = readonly [Question, string];

function variableNames({ variables }: TemplateContext): string[] {
  return Array.from(variables?.keys() ?? [], String);
}

function answerTo(question: Question, context: TemplateContext, files: TemplateFiles): Answer {
  switch (question.about) {
    case "id":
      return context.minionId;
    case "tracking":
      return context.tracksReads === true;
    case "file":
      return files.include(question.path);
    case "variable":
      return context.variables?.get(question.name);
    case "variable names":
      return variableNames(context);
    default: {
      const lookup = context[question.about];
      return question.key === undefined ? lookup.all() : lookup.get(question.key);
    }
  }
}

/** The signature of the answer that a question gets now. */
export function ask(question: Question, context: TemplateContext, files: TemplateFiles): string {
  return signature(answerTo(question, context, files));
}

/** A render's only way to its context and files. It notes each question, with the signature of its answer. */
export class Inputs {
  readonly asked: Asked[] = [];
  private readonly found = new Map<string, SourceFile | undefined>();
  private names: readonly string[] | undefined;

  constructor(
    private readonly context: TemplateContext,
    private readonly files: TemplateFiles,
  ) {}

  minionId(): string {
    return this.note({ about: "id" }, this.context.minionId);
  }

  variable(name: string): Value | undefined {
    return this.note({ about: "variable", name }, this.context.variables?.get(name));
  }

  variableNames(): readonly string[] {
    this.names ??= this.note({ about: "variable names" }, variableNames(this.context));
    return this.names;
  }

  section(about: Section): Lookup {
    const lookup = this.context[about];
    // A render that did not list its reads is of no use to a request that wants them.
    if (about === "pillar") this.note({ about: "tracking" }, this.context.tracksReads === true);
    return {
      get: (key) => this.note({ about, key }, lookup.get(key)),
      all: () => this.note({ about, key: undefined }, lookup.all()),
    };
  }

  file(path: string): SourceFile | undefined {
    if (!this.found.has(path)) {
      // Looking for a file costs as much as many steps.
      spend(500);
      this.found.set(path, this.note({ about: "file", path }, this.files.include(path)));
    }
    return this.found.get(path);
  }

  private note<Given extends Answer>(question: Question, answer: Given): Given {
    spend(20);
    this.asked.push([question, signature(answer)]);
    return answer;
  }
}
