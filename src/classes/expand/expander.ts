import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import { fingerprint } from "../../base/values/equality.js";
import { LIMITS } from "../../base/values/limits.js";
import type { Lookup } from "../../base/values/lookup.js";
import { asSecret, opacityOf } from "../../base/values/opacity.js";
import { splitPath, valueAt } from "../../base/values/path.js";
import { type Size, sizeOf } from "../../base/values/size.js";
import { isScalar, type Key, Opaque, revealed, type Value } from "../../base/values/value.js";
import {
  type Expression,
  entriesOf,
  isExpression,
  isPending,
  isScalarExpression,
  type Part,
  type Pending,
  PendingList,
  PendingMap,
  type Query,
  Reference,
  type Sealed,
  type Unresolved,
} from "../document/unresolved.js";
import { type Collapsed, collapse } from "../merge/collapse.js";
import { ABSENT, type Absent, type Layer, type Layers, layersOf } from "../merge/layers.js";
import { ListJoin } from "../merge/list-join.js";
import type { Merger } from "../merge/merger.js";
import type { Opener } from "../merge/opener.js";
import { Evaluation, FAILED, Phase } from "./evaluation.js";
import { foreignText, isForeignText } from "./foreign-text.js";
import { locate, Missing, type Walker } from "./locate.js";
import { pgpTextsIn } from "./pgp-texts.js";
import { PlainReferences } from "./plain-references.js";
import { cannotBeText, notClosed, unresolvedReference } from "./reference-faults.js";
import { TextBuilder, UNKNOWN } from "./text.js";
import { isVault, type Join, type Unsealer } from "./unsealer.js";

const SUGGESTIONS_A_NODE = 50;
const TOO_LARGE = `the result is larger than ${LIMITS.resultBytes >> 20} MiB`;

export interface ExpandContext {
  readonly merger: Merger;
  /** Its reader also decides whether references are expanded, or left as written. */
  readonly unsealer: Unsealer;
  readonly report: (finding: Diagnostic) => void;
  /** Answers an inventory query. */
  readonly answer: (query: Query, expand: (value: Unresolved) => Value) => Value;
  /** Where a reference looks for what the tree lacks. */
  readonly hostPillar?: Lookup | undefined;
  /**
   * What a reference that finds nothing gives. `reported`, the default, and `silent` leave it as written.
   * `unknown` is for a report on a node with a file that is only partly known.
   */
  readonly whenMissing?: "reported" | "silent" | "unknown";
}

/** Expands one node's merged pillars on demand, and finishes the merges that had to wait for that. */
export class Expander implements Opener, Walker {
  readonly endsInLists: boolean;
  /** Whether anything that it has expanded may hold an `Opaque`. This spares a host's request the search for one. */
  metOpaque = false;
  private readonly evaluation: Evaluation;
  private readonly opening = new Phase<Unresolved | Absent>((pending) => this.follow(pending));
  private readonly collapsing = new Phase<Collapsed, Layers>((layers) => collapse(layers, this.context.merger, this));
  private readonly expanding = new Phase<Value | Absent>((pending) => this.build(pending));
  private readonly leavesReferences: boolean;
  private readonly plainReferences: PlainReferences | undefined;
  private misses = 0;
  private referencedEntries = 0;
  private textBytes = 0;

  constructor(
    readonly root: Unresolved,
    private readonly context: ExpandContext,
  ) {
    this.evaluation = new Evaluation(context.report);
    this.endsInLists = context.merger.rules.paths === "any";
    this.leavesReferences = context.unsealer.reader !== "result";
    this.plainReferences = this.leavesReferences ? undefined : new PlainReferences(root);
  }

  /** Throws a `TreeError` past a limit, or for a secret that cannot be opened. Other faults are reported, and leave `FAILED`. */
  expand(value: Unresolved): Value {
    const expanded = this.expandEntry(value);
    return expanded === ABSENT ? null : expanded;
  }

  /** Says that all of the root is about to be expanded. */
  expectAll(): void {
    this.context.unsealer.upcoming = (): string[] => pgpTextsIn(this.root);
  }

  open(value: Unresolved): Unresolved | Absent {
    if (!isPending(value) || isContainer(value) || isScalarExpression(value)) return value;
    return this.evaluation.run(this.opening, value);
  }

  demand(value: Unresolved): void {
    this.expandEntry(value);
  }

  fingerprintOf(value: Unresolved): string | undefined {
    const expanded = this.expand(value);
    const opacity = this.context.unsealer.mode.forReport ? opacityOf(expanded) : "clear";
    return expanded === FAILED || opacity === "unknown" || opacity === "failed" ? undefined : fingerprint(expanded);
  }

  /** Undefined when it is part of a cycle. */
  outcome(layers: Layers): Collapsed | undefined {
    const outcome = this.evaluation.run(this.collapsing, layers);
    return outcome instanceof Opaque ? undefined : outcome;
  }

  /** Every merge that this expander has finished. */
  *outcomes(): Iterable<Collapsed> {
    for (const { result } of this.collapsing.steps.values()) if (result !== undefined) yield result;
  }

  /** What a reference's path leads to, before any default. Undefined where a reference inside the path has no value. */
  find(reference: Reference): Unresolved | Missing | undefined {
    const found = this.findInTree(reference);
    if (!(found instanceof Missing) || this.context.hostPillar === undefined) return found;
    const [first = "", ...rest] = found.segments;
    const top = this.context.hostPillar.get(first);
    const value = top === undefined ? undefined : valueAt(top, rest);
    return value === undefined ? found : value;
  }

  findInTree(reference: Reference): Unresolved | Missing | undefined {
    if (reference.segments !== undefined) return this.locate(reference.segments, reference);
    if (reference.path.some((part) => part instanceof Reference && this.isMissing(part))) return undefined;
    const path = revealed(this.join(reference.path, "clear"));
    if (typeof path === "string") return this.locate(splitPath(path), reference);
    return path === FAILED ? undefined : UNKNOWN;
  }

  isMissing(reference: Reference): boolean {
    if (reference.fallback !== undefined) return false;
    const found = this.find(reference);
    return (found === undefined || found instanceof Missing) && !this.isForeign(reference, found);
  }

  /** Whether a reference that finds nothing is another tool's text. */
  isForeign(reference: Reference, missing: Missing | undefined): boolean {
    const isOwnKey = missing?.ownKey === true;
    // In `PORT: ${PORT:-80}`, the key that it is nearly cannot have been meant.
    return missing !== undefined && isForeignText(reference, (path) => (isOwnKey ? [] : this.keysAt(path, reference)));
  }

  isCollapsing(layers: Layers): boolean {
    return this.evaluation.isUnderWay(this.collapsing, layers);
  }

  report(finding: Diagnostic): void {
    this.context.report(finding);
  }

  countReferenced(count: number, layer: Layer): void {
    this.referencedEntries += count;
    if (this.referencedEntries <= LIMITS.mergedThroughReferences) return;
    const message = `more than ${LIMITS.mergedThroughReferences} entries are merged through references`;
    throw this.evaluation.pastLimit(message, layer.positions());
  }

  /** Gives the value back, or throws `limit-exceeded` at the first reference among what it was `madeFrom`. */
  withinLimits<T extends Value>(value: T, madeFrom: Iterable<Unresolved> = []): T {
    const excess = excessOf(sizeOf(value));
    if (excess === undefined) return value;
    const expression = [...madeFrom].find((part) => isExpression(part));
    throw this.evaluation.pastLimit(excess, expression === undefined ? [] : [expression.position()]);
  }

  private expandEntry(value: Unresolved): Value | Absent {
    if (!isPending(value)) return value;
    const plain = isExpression(value) ? this.plainReferences?.expand(value) : undefined;
    if (plain === undefined) return this.evaluation.run(this.expanding, value, isContainer(value));
    this.evaluation.countChain(plain.chain);
    return plain.value;
  }

  /** The next thing that a value stands for. */
  private step(pending: Pending): Unresolved | Absent {
    switch (pending.kind) {
      case "map":
      case "list":
      case "list join":
        return pending;
      case "layers": {
        const outcome = this.outcome(pending);
        return outcome === undefined ? FAILED : outcome.value;
      }
      case "marked":
        return pending.effect === "remove" ? ABSENT : pending.value;
      case "repeated key":
        return layersOf([pending.holder], pending.key);
      case "referenced entry":
        return pending.target;
      case "concealed":
      case "pgp":
      case "ansible":
        return this.noteOpacity(this.context.unsealer.unseal(pending, this.join));
      default:
        return this.leavesReferences ? this.context.unsealer.asWritten(pending) : this.evaluate(pending);
    }
  }

  private evaluate(expression: Exclude<Expression, Sealed>): Unresolved {
    const { unsealer, answer } = this.context;
    const opacity = unsealer.opacityAt(expression.scalar);
    const marked = (target: Unresolved): Unresolved =>
      opacity === "secret" ? this.noteOpacity(asSecret(this.expand(target))) : target;
    switch (expression.kind) {
      case "reference":
        return marked(this.target(expression));
      case "query":
        return marked(this.noteOpacity(answer(expression, (value) => this.expand(value))));
      case "interpolation":
        return this.noteOpacity(this.join(expression.parts, opacity));
      case "unclosed":
        if (!(this.locate(expression.segments, expression) instanceof Missing)) this.report(notClosed(expression));
        return marked(expression.written);
      case "printed secret":
        return unsealer.parsePrinted(expression);
      case "malformed query":
        for (const fault of expression.faults) this.report(fault);
        return marked(expression.asText);
    }
  }

  private noteOpacity(value: Value): Value {
    this.metOpaque ||= opacityOf(value) !== "clear";
    return value;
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

  private buildMap({ entries }: PendingMap): Value {
    const map = new Map<Key, Value>();
    entries.forEach((value, key) => {
      const expanded = this.expandEntry(value);
      if (expanded !== ABSENT) map.set(key, expanded);
    });
    return this.withinLimits(map, entries.values());
  }

  private buildList({ items }: PendingList): Value {
    const values = items.map((item) => this.expand(item));
    return this.withinLimits(values, items);
  }

  private target(reference: Reference): Unresolved {
    const found = this.find(reference);
    if (found !== undefined && !(found instanceof Missing)) return found;
    // Only now is a missing reference inside the path reported, since reclass excuses one that is overridden.
    if (found === undefined) for (const part of reference.path) this.demand(part);
    if (reference.fallback !== undefined && (this.endsInLists || found?.lacksKey)) return reference.fallback;
    const { whenMissing = "reported" } = this.context;
    if (this.isForeign(reference, found)) return foreignText(reference);
    if (whenMissing === "unknown" && !found?.ownKey) return UNKNOWN;
    if (found !== undefined && whenMissing === "reported") {
      const exists = (path: readonly string[]): boolean => !(this.locate(path, reference) instanceof Missing);
      this.report(unresolvedReference(reference, this.misses++ < SUGGESTIONS_A_NODE ? found : undefined, exists));
    }
    return reference.written;
  }

  private locate(segments: readonly string[], { scalar }: Expression): Unresolved | Missing {
    return locate(this.root, segments, this, scalar);
  }

  /** Only a map that needs no reference followed, since looking must not cause a cycle or a report. */
  private keysAt(path: readonly string[], reference: Reference): Iterable<Key> | undefined {
    const value = this.locate(path, reference);
    return value instanceof Missing ? undefined : entriesOf(value)?.keys();
  }

  private readonly join: Join = (parts: readonly Part[], opacity) => {
    const builder = new TextBuilder(opacity);
    for (const part of parts) {
      if (typeof part === "string") builder.text += part;
      else builder.insert(this.inText(part));
      if (this.textBytes + builder.text.length > LIMITS.resultBytes) throw this.evaluation.pastLimit(TOO_LARGE);
    }
    this.textBytes += builder.text.length;
    return builder.finish();
  };

  private inText(part: Expression): Value {
    const value = this.expand(part);
    const { unsealer, merger } = this.context;
    const fits = isScalar(value) ? unsealer.mode.forReport || !isVault(value) : merger.rules.containersInText;
    if (fits) return value;
    this.report(cannotBeText(part, value));
    return FAILED;
  }
}

function isContainer(pending: Pending): boolean {
  return pending instanceof PendingMap || pending instanceof PendingList || pending instanceof ListJoin;
}

function excessOf({ values, bytes, depth }: Size): string | undefined {
  if (values > LIMITS.resultValues) return `the result holds more than ${LIMITS.resultValues} values`;
  if (bytes > LIMITS.resultBytes) return TOO_LARGE;
  return depth > LIMITS.nesting ? `maps and lists are nested more than ${LIMITS.nesting} deep` : undefined;
}
