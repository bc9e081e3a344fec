import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { SourceFile } from "../diagnostics/source.js";
import { fault } from "../diagnostics/tree-error.js";
import { checkTextLength, Fault, metered } from "./python/fuel.js";
import { renderFile } from "./runtime/files.js";
import { Output } from "./runtime/output.js";
import { type Environment, Run } from "./runtime/run.js";

export interface Rendered {
  readonly output: Output;
  readonly warnings: readonly Diagnostic[];
  /** Whether the same variables and files might give other text. */
  readonly volatile: boolean;
}

/** Throws a `TreeError`, or `CopiesNeeded` if the template changes a value that its `CopyOnWrite` did not copy. */
export function render(source: SourceFile, environment: Environment): Rendered {
  const run = new Run(environment, source);
  const output = new Output(source);
  try {
    metered(run, () => renderFile(run, source, undefined, output));
    checkTextLength(Buffer.byteLength(output.text));
  } catch (error) {
    if (error instanceof Fault) throw fault(error.code, error.message, run.positions(), error.help);
    // Each kind of nesting has its limit, but all of them at once, under a caller that is deep itself, can fill the stack.
    if (error instanceof RangeError && /call stack/.test(error.message)) {
      throw fault("limit-exceeded", "the template is nested too deep", run.positions());
    }
    throw error;
  }
  return { output, warnings: run.warnings, volatile: run.volatile };
}
