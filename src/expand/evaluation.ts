import { type Diagnostic, diagnostic, type Position } from "../diagnostics/diagnostic.js";
import { fault } from "../diagnostics/tree-error.js";
import { Expression, type Pending, Reference } from "../document/unresolved.js";
import { ReferencedEntry } from "../merge/layers.js";
import { LIMITS } from "../values/limits.js";
import { Float } from "../values/value.js";

/** Stands for a value whose fault has been reported, so that what depends on it adds no second report. */
export const FAILED: Float = new Float(Number.NaN);

/** So many steps, of a few frames each, fit on any stack. */
const STEPS_ON_STACK = 250;

interface Step<T> {
  readonly phase: Phase<T>;
  readonly pending: Pending;
  /** Its place on the trail while it is being worked out, then -1. */
  index: number;
  result: T | undefined;
  /** The longest chain of references behind the result. */
  chain: number;
  readonly nesting: number;
}

/** One thing to work out about pending values, with the results so far. */
export class Phase<T> {
  readonly steps = new Map<Pending, Step<T>>();

  constructor(readonly compute: (pending: Pending) => T) {}
}

/** Thrown to empty the stack. What it names is worked out first, and the interrupted work then starts again. */
class Postponed {
  constructor(readonly resume: () => unknown) {}
}

/** Works each pending value out once, finds cycles, and keeps long chains off the call stack. */
export class Evaluation {
  private readonly trail: Step<unknown>[] = [];
  /** Where on the trail the present call stack begins; -1 outside any reference. */
  private base = -1;
  private chain = 0;

  constructor(private readonly report: (found: Diagnostic) => void) {}

  run<T>(phase: Phase<T>, pending: Pending, nests: boolean = false): T | Float {
    const known = phase.steps.get(pending);
    if (known !== undefined) {
      if (known.index >= 0) return this.cycle(known.index);
      if (known.chain > this.chain) this.chain = known.chain;
      return known.result as T;
    }
    if (this.base < 0 && (pending instanceof Reference || pending instanceof ReferencedEntry))
      return this.drive(phase, pending);
    if (this.base >= 0 && this.trail.length - this.base > STEPS_ON_STACK) {
      throw new Postponed(() => this.run(phase, pending, nests));
    }
    const nesting = (this.trail.at(-1)?.nesting ?? 0) + (nests ? 1 : 0);
    if (nesting > LIMITS.nesting) throw this.pastLimit(`maps and lists are nested more than ${LIMITS.nesting} deep`);
    const step: Step<T> = { phase, pending, index: this.trail.length, result: undefined, chain: 0, nesting };
    phase.steps.set(pending, step);
    this.trail.push(step);
    const outerChain = this.chain;
    this.chain = 0;
    step.result = phase.compute(pending);
    step.chain = this.chain + (pending instanceof Reference ? 1 : 0);
    if (step.chain > LIMITS.chain) throw this.pastLimit(`a chain of references is longer than ${LIMITS.chain}`);
    this.chain = Math.max(outerChain, step.chain);
    this.trail.pop();
    step.index = -1;
    return step.result;
  }

  /** Counts a reference that needed no step. */
  oneHop<T>(result: T): T {
    if (this.chain === 0) this.chain = 1;
    return result;
  }

  isUnderWay<T>(phase: Phase<T>, pending: Pending): boolean {
    return (phase.steps.get(pending)?.index ?? -1) >= 0;
  }

  /** A `limit-exceeded` at the innermost reference being expanded, or else at `otherwise`. */
  pastLimit(message: string, otherwise: readonly Position[] = []): Error {
    const innermost = this.trail.findLast(
      ({ pending }) => pending instanceof Expression || pending instanceof ReferencedEntry,
    );
    return fault("limit-exceeded", message, innermost === undefined ? otherwise : positionsOf(innermost.pending));
  }

  private drive<T>(phase: Phase<T>, pending: Pending): T | Float {
    const outerChain = this.chain;
    const tasks = [{ base: this.trail.length, resume: (): unknown => this.run(phase, pending) }];
    let result: unknown;
    for (let task = tasks.at(-1); task !== undefined; task = tasks.at(-1)) {
      while (this.trail.length > task.base) {
        const step = this.trail.pop();
        step?.phase.steps.delete(step.pending);
      }
      this.base = task.base;
      this.chain = outerChain;
      try {
        result = task.resume();
        tasks.pop();
      } catch (thrown) {
        if (!(thrown instanceof Postponed)) throw thrown;
        // The interrupted steps stay on the trail meanwhile, so that a long cycle is still seen.
        tasks.push({ base: this.trail.length, resume: thrown.resume });
      }
    }
    this.base = -1;
    return result as T;
  }

  private cycle(from: number): Float {
    const loop = this.trail.slice(from).map(({ pending }) => pending);
    const references = [...new Set(loop.filter((pending) => pending instanceof Reference))];
    if (references.length > LIMITS.chain) throw this.pastLimit(`a chain of references is longer than ${LIMITS.chain}`);
    const hops = references.map((reference) => reference.written);
    const positions = (references.length > 0 ? references : loop).flatMap(positionsOf);
    const message =
      hops.length === 0
        ? "a referenced value holds itself"
        : `references form a cycle: ${[...hops, hops[0]].join(" -> ")}`;
    this.report(diagnostic("error", "reference-cycle", message, positions));
    return FAILED;
  }
}

function positionsOf(pending: Pending): Position[] {
  if (pending instanceof ReferencedEntry) return pending.through.positions();
  return pending instanceof Expression ? [pending.position()] : [];
}
