import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import { diagnosticsOf, TreeError } from "../base/diagnostics/tree-error.js";
import type { Scalar } from "../base/values/value.js";
import { checkTextLength, currentMeter, Fault, metered, UnknownUsed } from "./python/fuel.js";
import type { RenderEnvironment } from "./runtime/environment.js";
import { INTERPRETER } from "./runtime/executor.js";
import { renderFile } from "./runtime/files.js";
import { Output } from "./runtime/output.js";
import type { TrackedRead } from "./runtime/read-log.js";
import { Run } from "./runtime/run.js";
import type { Suspect } from "./runtime/suspects.js";
import type { Template } from "./syntax/ast.js";

export interface Rendered {
  readonly output: Output;
  readonly warnings: readonly Diagnostic[];
  /** The calls that gave unknown values. */
  readonly unanswered: readonly Diagnostic[];
  readonly reads: readonly TrackedRead[];
  readonly suspects: readonly Suspect[];
  readonly isVolatile: boolean;
  readonly callsSalt: boolean;
  /** The files that ran. */
  readonly templates: ReadonlySet<Template>;
  /** The literal names of files that a tag looked for. */
  readonly followedNames: ReadonlySet<Scalar>;
}

/** A fault of a render, with what it had met until then. */
export class RenderError extends TreeError {
  constructor(
    diagnostics: readonly Diagnostic[],
    readonly reads: readonly TrackedRead[],
    readonly suspects: readonly Suspect[],
    /** Whether a key or a name that is missing led to the fault. */
    readonly isOfMiss: boolean,
    /** That read, if it was one of the pillar and reads are listed. */
    readonly failedRead: TrackedRead | undefined,
  ) {
    super(diagnostics);
  }
}

function faultsOf(error: unknown, run: Run): readonly Diagnostic[] {
  if (error instanceof Fault) return [run.errorOf(error)];
  if (error instanceof UnknownUsed) return [run.errorOf(new Fault("template", "the template needs an unknown value"))];
  // Each kind of nesting has its limit, but all of them at once, under a caller that is deep itself, can fill the stack.
  if (!(error instanceof RangeError)) return diagnosticsOf(error);
  return [run.errorOf(new Fault("limit-exceeded", "the template is nested too deep, or makes too large a value"))];
}

/** Throws a `RenderError`, or `CopiesNeeded` if the template changes a value that its `CopyOnWrite` did not copy. */
export function render(template: Template, environment: RenderEnvironment): Rendered {
  const run = new Run(environment, INTERPRETER, template.source);
  const { output, readLog, suspects, warnings, templates, followedNames } = run;
  return metered(run, () => {
    try {
      renderFile(run, template, undefined, output);
      environment.finish?.();
      checkTextLength(Buffer.byteLength(output.text));
      const reads = readLog?.reads(output.printedTrails) ?? [];
      const unanswered = [...run.unanswered.values()];
      return {
        output,
        warnings,
        unanswered,
        reads,
        suspects: suspects?.all ?? [],
        isVolatile: run.isVolatile,
        callsSalt: run.callsSalt,
        templates,
        followedNames,
      };
    } catch (error) {
      const faults = faultsOf(error, run);
      const missedAt = error instanceof Fault ? error.missedAt : undefined;
      // Listing the reads takes a few steps, and the fault may be that there are none left.
      run.steps = Number.NEGATIVE_INFINITY;
      const failedRead = missedAt && readLog?.missAt(missedAt);
      throw new RenderError(faults, readLog?.reads([]) ?? [], suspects?.all ?? [], missedAt !== undefined, failedRead);
    }
  });
}

/** Runs another template as a part of the render that is under way. It sees none of that one's variables. */
export function renderInner(template: Template): Output {
  const run = currentMeter() as Run;
  const { modules } = run;
  const output = new Output(template.source);
  run.modules = new Map();
  try {
    renderFile(run, template, undefined, output);
    return output;
  } finally {
    run.modules = modules;
  }
}
