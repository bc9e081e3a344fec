import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import { fault, TreeError } from "../base/diagnostics/tree-error.js";
import { checkTextLength, Fault, metered, UnknownUsed } from "./python/fuel.js";
import type { Environment } from "./runtime/environment.js";
import { INTERPRETER } from "./runtime/executor.js";
import { renderFile } from "./runtime/files.js";
import { Output } from "./runtime/output.js";
import type { TrackedRead } from "./runtime/read-log.js";
import { Run } from "./runtime/run.js";
import type { Template } from "./syntax/ast.js";

export interface Rendered {
  readonly output: Output;
  readonly warnings: readonly Diagnostic[];
  /** The calls that gave unknown values. */
  readonly unanswered: readonly Diagnostic[];
  readonly reads: readonly TrackedRead[];
  readonly isVolatile: boolean;
  readonly callsSalt: boolean;
  /** The files that ran. */
  readonly templates: ReadonlySet<Template>;
  /** The literal names of files that a tag looked for. */
  readonly followedNames: ReadonlySet<unknown>;
}

/** A fault of a render, with what it had read of the pillar until then. */
export class RenderError extends TreeError {
  constructor(
    diagnostics: readonly Diagnostic[],
    readonly reads: readonly TrackedRead[],
    /** The read of a missing key that led to the fault. */
    readonly failedRead: TrackedRead | undefined,
  ) {
    super(diagnostics);
  }
}

/** Throws a `TreeError`, or `CopiesNeeded` if the template changes a value that its `CopyOnWrite` did not copy. */
export function render(template: Template, environment: Environment): Rendered {
  const run = new Run(environment, INTERPRETER, template.source);
  const output = new Output(template.source);
  try {
    metered(run, () => {
      renderFile(run, template, undefined, output);
      environment.finish?.();
    });
    checkTextLength(Buffer.byteLength(output.text));
  } catch (error) {
    if (error instanceof Fault) throw new TreeError([run.errorOf(error)]);
    if (error instanceof UnknownUsed) throw fault("template", "the template needs an unknown value", run.positions());
    // Each kind of nesting has its limit, but all of them at once, under a caller that is deep itself, can fill the stack.
    if (error instanceof RangeError) {
      throw fault("limit-exceeded", "the template is nested too deep, or makes too large a value", run.positions());
    }
    throw error;
  }
  return {
    output,
    warnings: run.warnings,
    unanswered: [...run.unanswered.values()],
    reads: environment.readLog?.reads() ?? [],
    isVolatile: run.isVolatile,
    callsSalt: run.callsSalt,
    templates: run.templates,
    followedNames: run.followedNames,
  };
}
