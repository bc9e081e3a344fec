import type { SourceFile } from "../../base/diagnostics/source.js";
import type { Lookup } from "../../base/values/lookup.js";
import type { Key, Value } from "../../base/values/value.js";
import type { InputSection } from "../../jinja/analysis/analysis.js";
import { Fault, spend } from "../../jinja/python/fuel.js";
import type { Plaintexts } from "../../secrets/sops.js";
import type { PathKind, TemplateContext, TemplateFiles } from "../context.js";
import { refuseMergeConflict } from "../parse/merge-conflict.js";
import type { RequestMode } from "../request-mode.js";
import { SaltRefusal } from "../salt/caller.js";
import { plaintextsOf } from "../sops-file.js";
import { type InputValue, signature } from "./signature.js";

/** All that one render can draw on. */
export interface RenderRequest {
  readonly context: TemplateContext;
  readonly files: TemplateFiles;
  readonly mode: RequestMode;
}

/** One thing that a template asks of the world. A kept render serves every request that gives the same answers. */
export type InputQuestion<Answer extends InputValue = InputValue> = (request: RenderRequest) => Answer;

/** A question, with the signature of its answer. */
export type AskedInput = readonly [InputQuestion, string];

/** The signature of the answer that a question gets now. */
export function ask(question: InputQuestion, request: RenderRequest): string {
  try {
    return signature(question(request));
  } catch (error) {
    // No kept render has this answer, so a new one runs and reports the refusal at its line.
    if (error instanceof SaltRefusal) return "refused";
    throw error;
  }
}

/** The questions outlive the render, so they are made here, where they cannot capture its request. */
const QUESTIONS = {
  id: (({ context }) => context.minionId) as InputQuestion<string>,
  tracking: (({ context, mode }) =>
    (context.tracksReads ? 1 : 0) + (mode.guess ? 2 : 0) + (mode.forReport ? 4 : 0)) as InputQuestion<number>,
  variablePaths:
    (name: string): InputQuestion<Value | undefined> =>
    ({ context }) =>
      context.variablePaths?.get(name),
  variableNames: (({ context }) => Array.from(context.variables?.keys() ?? [], String)) as InputQuestion<string[]>,
  variable:
    (name: string): InputQuestion<Value | undefined> =>
    ({ context }) =>
      context.variables?.get(name),
  key:
    (section: InputSection, key: Key): InputQuestion<Value | undefined> =>
    ({ context }) =>
      context[section].get(key),
  whole:
    (section: InputSection): InputQuestion<ReturnType<Lookup["all"]>> =>
    ({ context }) =>
      context[section].all(),
  file:
    (path: string): InputQuestion<SourceFile | undefined> =>
    ({ files }) =>
      files.include(path),
  fileAt:
    (path: string): InputQuestion<SourceFile | undefined> =>
    ({ files }) =>
      files.fileAt?.(path),
  kindOf:
    (path: string): InputQuestion<PathKind> =>
    ({ files }) =>
      files.kindOf?.(path) ?? "outside",
  kindAt:
    (path: string): InputQuestion<PathKind> =>
    ({ files }) =>
      files.kindAt?.(path) ?? "outside",
  plaintexts:
    (source: SourceFile): InputQuestion<Plaintexts | undefined> =>
    ({ mode }) =>
      plaintextsOf(source, mode.keys, mode.forReport === true),
};

/** Looking for a file costs as much as many steps. */
const STEPS_A_FILE = 500;

/** A render's only way to its request. It notes each question, with the signature of its answer. */
export class Inputs {
  readonly asked: AskedInput[];
  private readonly filesByPath = new Map<string, SourceFile | undefined>();
  private names: readonly string[] | undefined;

  constructor(private readonly request: RenderRequest) {
    // A render serves only a request that follows the same things: reads, suspects, and what a report marks.
    this.asked = [[QUESTIONS.tracking, ask(QUESTIONS.tracking, request)]];
  }

  minionId(): string {
    return this.note(QUESTIONS.id);
  }

  variable(name: string): Value | undefined {
    return this.note(QUESTIONS.variable(name));
  }

  variablePaths(name: string): Value | undefined {
    return this.note(QUESTIONS.variablePaths(name));
  }

  variableNames(): readonly string[] {
    this.names ??= this.note(QUESTIONS.variableNames);
    return this.names;
  }

  section(name: InputSection): Lookup {
    return { get: (key) => this.valueUnder(name, key), all: () => this.note(QUESTIONS.whole(name)) };
  }

  /** The file that an include of `path` gets. Throws a `TreeError`. */
  file(path: string): SourceFile | undefined {
    if (!this.filesByPath.has(path)) this.filesByPath.set(path, this.soundFile(QUESTIONS.file(path)));
    return this.filesByPath.get(path);
  }

  fileAt(absolutePath: string): SourceFile | undefined {
    return this.soundFile(QUESTIONS.fileAt(absolutePath));
  }

  kindOf(path: string): PathKind {
    return this.note(QUESTIONS.kindOf(path), STEPS_A_FILE);
  }

  kindAt(absolutePath: string): PathKind {
    return this.note(QUESTIONS.kindAt(absolutePath), STEPS_A_FILE);
  }

  /** Undefined for a report that lacks the key of this SOPS file. */
  plaintexts(source: SourceFile): Plaintexts | undefined {
    return this.note(QUESTIONS.plaintexts(source));
  }

  private soundFile(question: InputQuestion<SourceFile | undefined>): SourceFile | undefined {
    const source = this.note(question, STEPS_A_FILE);
    if (source !== undefined) refuseMergeConflict(source);
    return source;
  }

  private valueUnder(section: InputSection, key: Key): Value | undefined {
    try {
      return this.note(QUESTIONS.key(section, key));
    } catch (error) {
      if (!(error instanceof SaltRefusal)) throw error;
      // Only an option that the master has is withheld, so its name is no secret.
      throw new Fault("salt-function", `the option "${String(key)}" ${error.message}`);
    }
  }

  private note<Answer extends InputValue>(question: InputQuestion<Answer>, steps: number = 20): Answer {
    spend(steps);
    const answer = question(this.request);
    this.asked.push([question, signature(answer)]);
    return answer;
  }
}
