import { type Diagnostic, diagnostic } from "../diagnostics/diagnostic.js";
import {
  Expression,
  Interpolation,
  Marked,
  type Part,
  Pending,
  PendingList,
  PendingMap,
  Query,
  Reference,
  RepeatedKey,
  type Unresolved,
} from "../document/unresolved.js";
import { collapse, type Opener, type Outcome } from "../merge/collapse.js";
import { ABSENT, type Absent, type Layer, Layers, layersOf, ReferencedEntry } from "../merge/layers.js";
import { ListJoin } from "../merge/list-join.js";
import type { Merger } from "../merge/merger.js";
import { LIMITS } from "../values/limits.js";
import { splitPath } from "../values/path.js";
import { pythonStr } from "../values/python.js";
import { type Size, sizeOf } from "../values/size.js";
import { FilledMap } from "../values/skeleton.js";
import { describeType, isScalar, type Value } from "../values/value.js";
import { Evaluation, FAILED, Phase } from "./evaluation.js";
import { locate, Missing, plainTarget, type Walker } from "./locate.js";
import type { SharedValues } from "./shared-values.js";

const SUGGESTIONS_A_NODE = 50;

export interface ExpandContext {
  readonly merger: Merger;
  readonly shared: SharedValues;
  readonly report: (found: Diagnostic) => void;
  /** Answers an inventory query. */
  readonly answer: (query: Query, expand: (value: Unresolved) => Value) => Value;
  /** Leaves every reference as it was written, as templates see them. */
  readonly literal?: boolean;
}

/** Expands one node's merged pillars on demand, and finishes the merges that had to wait for that. */
export class Expander implements Opener, Walker {
  private readonly evaluation: Evaluation;
  private readonly opening = new Phase<Unresolved | Absent>((pending) => this.follow(pending));
  private readonly collapsing = new Phase<Outcome>((pending) => collapse(pending as Layers, this.context.merger, this));
  private readonly expanding = new Phase<Value | Absent>((pending) => this.build(pending));
  readonly endsInLists: boolean;
  private misses = 0;
  private borrowed = 0;
  private textBytes = 0;

  constructor(
    readonly root: Unresolved,
    private readonly context: ExpandContext,
  ) {
    this.evaluation = new Evaluation(context.report);
    this.endsInLists = context.merger.rules.paths === "any";
  }

  /** Throws a `TreeError` only past a limit. Other faults are reported, and leave `FAILED` in the value. */
  expand(value: Unresolved): Value {
    const expanded = this.expandEntry(value);
    return expanded === ABSENT ? null : expanded;
  }

  open(value: Unresolved): Unresolved | Absent {
    const settled = !(value instanceof Pending) || value instanceof PendingMap || value instanceof PendingList;
    if (settled || value instanceof Interpolation || value instanceof ListJoin) return value;
    return this.evaluation.run(this.opening, value);
  }

  /** Undefined when it is part of a cycle. */
  outcome(layers: Layers): Outcome | undefined {
    const outcome = this.evaluation.run(this.collapsing, layers);
    return outcome === FAILED ? undefined : (outcome as Outcome);
  }

  /** Every merge that this expander has finished. */
  *outcomes(): Iterable<Outcome> {
    for (const { result } of this.collapsing.steps.values()) if (result !== undefined) yield result;
  }

  /** What a reference's path leads to, before any default. Undefined where a reference inside the path has no value. */
  find(reference: Reference): Unresolved | Missing | undefined {
    if (reference.segments !== undefined) return locate(this.root, reference.segments, this, reference.site);
    const path = this.join(reference.path);
    const whole = reference.path.every((part) => !(part instanceof Reference) || !this.isMissing(part));
    return whole && typeof path === "string" ? locate(this.root, splitPath(path), this, reference.site) : undefined;
  }

  isMissing(reference: Reference): boolean {
    if (reference.fallback !== undefined) return false;
    const found = this.find(reference);
    return found === undefined || found instanceof Missing;
  }

  isFailure(opened: Unresolved): boolean {
    return opened === FAILED;
  }

  isCollapsing(layers: Layers): boolean {
    return this.evaluation.isUnderWay(this.collapsing, layers);
  }

  report(found: Diagnostic): void {
    this.context.report(found);
  }

  borrow(count: number, layer: Layer): void {
    this.borrowed += count;
    if (this.borrowed <= LIMITS.mergedThroughReferences) return;
    const message = `more than ${LIMITS.mergedThroughReferences} entries are merged through references`;
    throw this.evaluation.pastLimit(message, layer.positions());
  }

  /** Gives the value back, or throws `limit-exceeded` at the first reference among what it was `madeFrom`. */
  withinLimits<T extends Value>(value: T, madeFrom: readonly Unresolved[] = []): T {
    const excess = excessOf(sizeOf(value));
    if (excess === undefined) return value;
    const expression = madeFrom.find((part) => part instanceof Expression);
    throw this.evaluation.pastLimit(excess, expression === undefined ? [] : [expression.position()]);
  }

  private expandEntry(value: Unresolved): Value | Absent {
    if (!(value instanceof Pending)) return value;
    // Most references lead straight to a scalar, and need no record kept.
    const scalar = value instanceof Reference && !this.context.literal ? plainTarget(this.root, value) : undefined;
    if (scalar !== undefined) return this.evaluation.oneHop(scalar);
    const nests = value instanceof PendingMap || value instanceof PendingList || value instanceof ListJoin;
    return this.evaluation.run(this.expanding, value, nests);
  }

  /** The next thing that a value stands for. */
  private step(pending: Pending): Unresolved | Absent {
    if (pending instanceof Expression && this.context.literal) return pending.written;
    if (pending instanceof Reference) return this.target(pending);
    if (pending instanceof Layers) {
      const outcome = this.outcome(pending);
      return outcome === undefined ? FAILED : outcome.value;
    }
    if (pending instanceof Marked) return pending.effect === "remove" ? ABSENT : pending.value;
    if (pending instanceof RepeatedKey) return layersOf([pending.holder], pending.key);
    if (pending instanceof ReferencedEntry) return pending.target;
    if (pending instanceof Query) return this.context.answer(pending, (value) => this.expand(value));
    return this.join((pending as Interpolation).parts);
  }

  private follow(pending: Pending): Unresolved | Absent {
    const next = this.step(pending);
    return next === ABSENT ? next : this.open(next);
  }

  private build(pending: Pending): Value | Absent {
    if (pending instanceof PendingMap) return this.buildMap(pending);
    if (pending instanceof PendingList) return this.buildList(pending);
    if (pending instanceof ListJoin) return this.buildList(new PendingList(pending.finish().map(({ value }) => value)));
    const next = this.step(pending);
    return next === ABSENT ? next : this.expandEntry(next);
  }

  private buildMap(pending: PendingMap): Value {
    const values = pending.openValues.map((value) => this.expandEntry(value));
    if (values.includes(ABSENT)) {
      const whole = [...new FilledMap(pending.skeleton, values as Value[])];
      return this.withinLimits(
        new Map(whole.filter(([, value]) => (value as Value | Absent) !== ABSENT)),
        pending.openValues,
      );
    }
    const fillings = values as Value[];
    return (
      this.context.shared.find(pending, fillings) ??
      this.keep(pending, fillings, new FilledMap(pending.skeleton, fillings))
    );
  }

  private buildList(pending: PendingList): Value {
    const values = pending.items.map((item) => this.expand(item));
    return this.context.shared.find(pending, values) ?? this.keep(pending, values, values);
  }

  private keep(pending: PendingMap | PendingList, inputs: readonly Value[], value: Value): Value {
    this.withinLimits(value, pending instanceof PendingMap ? pending.openValues : pending.items);
    this.context.shared.offer(pending, inputs, value);
    return value;
  }

  private target(reference: Reference): Unresolved {
    const found = this.find(reference);
    if (found !== undefined && !(found instanceof Missing)) return found;
    if (reference.fallback !== undefined && (this.endsInLists || found?.lacksKey)) return reference.fallback;
    if (found !== undefined) {
      const help = this.misses++ < SUGGESTIONS_A_NODE ? found.help() : undefined;
      const otherwise = `if it is meant for another tool, write \\${reference.written}`;
      const message = `nothing is found at "${reference.segments?.join(":") ?? reference.written}"`;
      this.report(diagnostic("warning", "unresolved-reference", message, [reference.position()], help ?? otherwise));
    }
    return reference.written;
  }

  private join(parts: readonly Part[]): Value {
    let text = "";
    let failed = false;
    for (const part of parts) {
      const value = typeof part === "string" ? part : this.expand(part);
      if (value === FAILED) failed = true;
      else if (isScalar(value) || this.context.merger.rules.containersInText) text += pythonStr(value);
      else {
        const { written } = part as Expression;
        const message = `${written} is ${describeType(value)}, which cannot stand inside text`;
        const help = "refer to one of its entries, or make the reference the whole value";
        this.report(diagnostic("error", "reference-type", message, [(part as Expression).position()], help));
        failed = true;
      }
      if (this.textBytes + text.length > LIMITS.resultBytes)
        throw this.evaluation.pastLimit("the result is larger than 64 MiB");
    }
    this.textBytes += text.length;
    return failed ? FAILED : text;
  }
}

function excessOf({ values, bytes, depth }: Size): string | undefined {
  if (values > LIMITS.resultValues) return `the result holds more than ${LIMITS.resultValues} values`;
  if (bytes > LIMITS.resultBytes) return "the result is larger than 64 MiB";
  return depth > LIMITS.nesting ? `maps and lists are nested more than ${LIMITS.nesting} deep` : undefined;
}
