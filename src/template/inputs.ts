import type { SourceFile } from "../diagnostics/source.js";
import { spend } from "../jinja/python/fuel.js";
import type { Lookup } from "../values/lookup.js";
import { floatRepr } from "../values/python.js";
import { Float, isList, isScalar, type Key, type Value } from "../values/value.js";
import type { TemplateContext, TemplateFiles } from "./context.js";

export type Section = "grains" | "pillar" | "opts";

/** One thing that a template asks of the world. A section with no key is the whole of it. */
export type Question =
  | { readonly about: "id" }
  | { readonly about: "file"; readonly path: string }
  | { readonly about: Section; readonly key: Key | undefined };

type Answer = Value | SourceFile | undefined;

/** A longer value is told from others by its identity, which is never wrong but may miss an equal one. */
const LONGEST_SIGNATURE = 8192;

const signatures = new WeakMap<object, string>();
let identities = 0;

function contents(value: Value, depth: number): string | undefined {
  if (isScalar(value) || depth > 32) return undefined;
  let text = isList(value) ? "[" : "{";
  for (const [key, item] of value.entries()) {
    text += `${isList(value) ? "" : signature(key)}:${signature(item, depth + 1)},`;
    if (text.length > LONGEST_SIGNATURE) return undefined;
  }
  return `${text}]`;
}

/** Text that two answers share only if no template can tell them apart. So, unlike in `fingerprint`, key order counts. */
function signature(answer: Answer, depth: number = 0): string {
  if (typeof answer === "string") return `${answer.length}"${answer}`;
  if (typeof answer !== "object" || answer === null) return String(answer);
  if (answer instanceof Float) return `f${floatRepr(answer.value)}`;
  let known = signatures.get(answer);
  if (known === undefined) {
    known = ("position" in answer ? undefined : contents(answer, depth)) ?? `#${identities++}`;
    signatures.set(answer, known);
  }
  return known;
}

/** The signature of the answer that a question gets now. */
export function ask(question: Question, context: TemplateContext, files: TemplateFiles): string {
  if (question.about === "id") return signature(context.minionId);
  if (question.about === "file") return signature(files.include(question.path));
  const lookup = context[question.about];
  return signature(question.key === undefined ? lookup.all() : lookup.get(question.key));
}

/** A render's only way to its context and files. It notes each question, with the signature of its answer. */
export class Inputs {
  readonly asked: [Question, string][] = [];
  private readonly found = new Map<string, SourceFile | undefined>();

  constructor(
    private readonly context: TemplateContext,
    private readonly files: TemplateFiles,
  ) {}

  minionId(): string {
    return this.note({ about: "id" }, this.context.minionId);
  }

  section(about: Section): Lookup {
    const lookup = this.context[about];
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
