/**
 * Evaluating references. Nothing is worked out until it is asked for, so references may chain in any order.
 *
 * - Each pending value is worked out once in each phase, and the result is kept.
 * - The steps under way form the trail. To ask for a step that is on the trail is a cycle: that is reported once, and
 *   the step gives `FAILED`, on which nothing reports again.
 * - A chain may be longer than the call stack is deep. The step that would go too deep is thrown back to the first
 *   reference, and worked out from there. The interrupted work then starts again, and finds that result kept.
 *
 * With `a: ${b}`, `b: x${c}` and `c: ${a}`, expanding `a` gives this trail:
 *
 *     ${b}  ->  x${c}  ->  ${c}  ->  ${a}  ->  ${b} again: a cycle of the three references
 */
import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import { LIMITS } from "../../base/values/limits.js";
import { Opaque } from "../../base/values/value.js";
import { isExpression, type Pending, Reference } from "../document/unresolved.js";
import { ReferencedEntry } from "../merge/layers.js";

/** Stands for a value whose fault has been reported, so that what depends on it adds no second report. */
export const FAILED: Opaque = new Opaque("failed");

/** So many steps, of a few frames each, fit on any stack. */
const STEPS_ON_STACK = 250;

interface EvaluationStep<T> {
  readonly phase: Pick<Phase<T>, "steps">;
  readonly pending: Pending;
  /** Its place on the trail, for as long as it is under way. */
  readonly index: number;
  /** How many maps and lists are being built around it. */
  readonly nesting: number;
  /** Undefined while it is under way. */
  result: T | undefined;
  /** The longest chain of references behind the result. */
  chain: number;
}

/** One thing to work out about pending values, with the results so far. */
export class Phase<T, Input extends Pending = Pending> {
  readonly steps = new Map<Pending, EvaluationStep<T>>();

  /** `compute` never gives undefined. */
  constructor(readonly compute: (pending: Input) => T) {}
}

/** Thrown to empty the stack. */
class Postponed {
  constructor(readonly resume: () => unknown) {}
}

export class Evaluation {
  private readonly trail: EvaluationStep<unknown>[] = [];
  /** Where on the trail the present call stack begins. Undefined outside any reference. */
  private stackBase: number | undefined;
  /** The longest chain of references that the step under way has met so far. */
  private chain = 0;

  constructor(private readonly report: (finding: Diagnostic) => void) {}

  /** `nests` is true for a map or a list. Gives `FAILED` for a step that closes a cycle. */
  run<T, Input extends Pending>(phase: Phase<T, Input>, pending: Input, nests: boolean = false): T | Opaque {
    const known = phase.steps.get(pending);
    if (known !== undefined) {
      if (known.result === undefined) return this.cycle(known.index);
      if (known.chain > this.chain) this.chain = known.chain;
      return known.result;
    }
    if (this.stackBase === undefined) {
      if (pending instanceof Reference || pending instanceof ReferencedEntry) return this.drive(phase, pending);
    } else if (this.trail.length - this.stackBase > STEPS_ON_STACK) {
      throw new Postponed(() => this.run(phase, pending, nests));
    }
    const nesting = (this.trail.at(-1)?.nesting ?? 0) + (nests ? 1 : 0);
    if (nesting > LIMITS.nesting) throw this.pastLimit(`maps and lists are nested more than ${LIMITS.nesting} deep`);
    const step: EvaluationStep<T> = { phase, pending, index: this.trail.length, nesting, result: undefined, chain: 0 };
    phase.steps.set(pending, step);
    this.trail.push(step);
    const outerChain = this.chain;
    this.chain = 0;
    const result = phase.compute(pending);
    step.chain = this.chain + (pending instanceof Reference ? 1 : 0);
    if (step.chain > LIMITS.chain) throw this.chainTooLong();
    this.chain = Math.max(outerChain, step.chain);
    this.trail.pop();
    step.result = result;
    return result;
  }

  /** Counts a chain of references that needed no steps. */
  countChain(length: number): void {
    if (length > this.chain) this.chain = length;
  }

  isUnderWay<T, Input extends Pending>(phase: Phase<T, Input>, pending: Input): boolean {
    const step = phase.steps.get(pending);
    return step !== undefined && step.result === undefined;
  }

  /** A `limit-exceeded` at the innermost reference being expanded, or else at `otherwise`. */
  pastLimit(message: string, otherwise: readonly Position[] = []): Error {
    const innermost = this.trail.findLast(({ pending }) => isExpression(pending) || pending instanceof ReferencedEntry);
    return fault("limit-exceeded", message, innermost === undefined ? otherwise : positionsOf(innermost.pending));
  }

  private chainTooLong(): Error {
    return this.pastLimit(`a chain of references is longer than ${LIMITS.chain}`);
  }

  /** Runs the first reference of a chain, and whatever is postponed on the way. */
  private drive<T, Input extends Pending>(phase: Phase<T, Input>, pending: Input): T | Opaque {
    const outerChain = this.chain;
    const tasks = [{ base: this.trail.length, resume: (): unknown => this.run(phase, pending) }];
    let result: unknown;
    for (let task = tasks.at(-1); task !== undefined; task = tasks.at(-1)) {
      this.forgetStepsFrom(task.base);
      this.stackBase = task.base;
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
    this.stackBase = undefined;
    return result as T;
  }

  private forgetStepsFrom(index: number): void {
    while (this.trail.length > index) {
      const step = this.trail.pop();
      step?.phase.steps.delete(step.pending);
    }
  }

  private cycle(from: number): Opaque {
    const loop = this.trail.slice(from).map(({ pending }) => pending);
    const references = [...new Set(loop.filter((pending) => pending instanceof Reference))];
    if (references.length > LIMITS.chain) throw this.chainTooLong();
    const hops = references.map(({ shown }) => shown);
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
  return isExpression(pending) ? [pending.position()] : [];
}
