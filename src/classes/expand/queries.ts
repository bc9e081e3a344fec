import { type Diagnostic, diagnostic, faultKey, isError, type Position } from "../../base/diagnostics/diagnostic.js";
import { fingerprint, pythonEqual } from "../../base/values/equality.js";
import { isReadable, mapScalars } from "../../base/values/opacity.js";
import { sizeOf } from "../../base/values/size.js";
import { revealed, type Value } from "../../base/values/value.js";
import type { Query, Question, Unresolved } from "../document/unresolved.js";
import { FAILED } from "./evaluation.js";
import { UNKNOWN } from "./text.js";

/** Every node that asks repeats these, so a fault that the whole fleet has would cost its size squared. */
const MOST_FAULTS = 10;

/** A value, or the errors that stand in its way. Neither, where there is nothing at the path. */
export interface Exported {
  readonly value?: Value;
  /** Warnings are among them, and leave the value standing. */
  readonly errors: readonly Diagnostic[];
  /** In a report, why some of the value is unknown. */
  readonly gaps?: readonly Diagnostic[];
  /** The line that exports it. */
  readonly position?: Position | undefined;
  /** Where there is nothing at the path, the node's export that is spelled nearly like it. */
  readonly near?: string | undefined;
}

export interface QueryRules {
  readonly skipsBrokenNodes: boolean;
  readonly skipsBrokenExports: boolean;
  /** False for reclass, which accepts a misspelt export and a reference in a key. */
  readonly refusesSlips: boolean;
}

/** The node that holds a query. */
export interface Asker {
  readonly environment: string;
  readonly rules: QueryRules;
  expand(value: Unresolved): Value;
  report(found: Diagnostic): void;
  noteGap(gap: Diagnostic): void;
}

/** One node, as queries see it. */
export interface Exporter {
  readonly id: string;
  /** Undefined when its file is too broken to tell. */
  readonly environment: string | undefined;
  /** What is wrong with the node as a whole. */
  readonly errors: readonly Diagnostic[];
  at(path: string): Exported;
}

/** Where answers are kept. It may forget any of them. */
export interface AnswerStore {
  get(key: string): Exported | undefined;
  set(key: string, answer: Exported, bytes: number): unknown;
}

/** The export that put one node into an answer. */
export interface Contribution {
  readonly node: string;
  readonly exported: Exported;
}

/** Python's `==`, as reclass compares. Undefined where a report cannot read one of the values. */
function looselyEqual(left: Value, right: Value): boolean | undefined {
  if (typeof left === "string" && typeof right === "string") return left === right;
  if (!isReadable(left) || !isReadable(right)) return undefined;
  // A key that was built from a secret must be revealed to be found.
  const clear = (value: Value): Value => mapScalars(value, revealed, revealed);
  return pythonEqual(clear(left), clear(right));
}

/** Tests act from left to right. Undefined stands for an outcome that could be either. */
function combine(joiner: "and" | "or", sofar: boolean | undefined, next: boolean | undefined): boolean | undefined {
  const decisive = joiner === "or";
  if (sofar === decisive || next === decisive) return decisive;
  return sofar === undefined || next === undefined ? undefined : !decisive;
}

/** The first few, each once. */
class FewFaults {
  private readonly byKey = new Map<string, Diagnostic>();
  hasError = false;

  add(faults: readonly Diagnostic[] = []): void {
    for (const found of faults) {
      const isFirstError = !this.hasError && isError(found);
      this.hasError ||= isFirstError;
      if (this.byKey.size >= MOST_FAULTS && !isFirstError) continue;
      if (!this.byKey.has(faultKey(found))) this.byKey.set(faultKey(found), found);
    }
  }

  all(): Diagnostic[] {
    return [...this.byKey.values()];
  }
}

/** One question, put to every node. */
class Poll {
  readonly contributions: Contribution[] = [];
  private readonly faults = new FewFaults();
  private readonly gaps = new FewFaults();
  private isCertain = true;

  constructor(
    private readonly query: Query,
    private readonly asker: Asker,
    private readonly operands: readonly Value[],
    private readonly exporters: readonly Exporter[],
  ) {
    for (const node of exporters) {
      if (!this.reaches(node)) continue;
      if (node.errors.length > 0) this.faults.add(node.errors);
      else this.ask(node);
    }
  }

  private get question(): Question {
    return this.query.question;
  }

  answer(): Exported {
    if (this.faults.hasError) return { errors: this.faults.all() };
    const { collect, tests } = this.question;
    const paths = new Set([...(collect === undefined ? [] : [collect]), ...tests.map(({ exported }) => exported)]);
    const errors = [...this.faults.all(), ...[...paths].flatMap((path) => this.unknownExport(path))];
    if (!this.isCertain) {
      const message = "a query tests a value that is encrypted or unknown";
      const gaps = this.gaps.hasError ? this.gaps.all() : [diagnostic("error", "decrypt", message, [])];
      return { value: UNKNOWN, errors, gaps };
    }
    const value =
      this.question.collect === undefined
        ? this.contributions.map(({ node }) => node)
        : new Map(this.contributions.map(({ node, exported }) => [node, exported.value ?? null]));
    return { value, errors, gaps: this.gaps.all() };
  }

  private reaches({ environment }: Exporter): boolean {
    if (environment === undefined) return !this.asker.rules.skipsBrokenNodes;
    return this.question.allEnvironments || environment === this.asker.environment;
  }

  /** A name that some node exports is no slip, whatever that node's environment. */
  private unknownExport(path: string): Diagnostic[] {
    let near: string | undefined;
    for (const node of this.exporters) {
      if (node.errors.length > 0) continue;
      const exported = node.at(path);
      if (exported.value !== undefined || exported.errors.length > 0) return [];
      near ??= exported.near;
    }
    const help = near === undefined ? "the query gives nothing until one does" : `did you mean "${near}"?`;
    const unknown = diagnostic("warning", "unknown-export", `no node exports "${path}"`, [], help);
    return [near !== undefined && this.asker.rules.refusesSlips ? { ...unknown, usual: "error" } : unknown];
  }

  /** Reads no more of a node than decides the answer, so that a fault or a secret in the rest stops nobody. */
  private ask(node: Exporter): void {
    const { collect, tests } = this.question;
    let lastTested: Exported | undefined;
    let passes: boolean | undefined = true;
    for (const [index, test] of tests.entries()) {
      if (passes === (test.joiner === "or")) continue;
      const tested = this.read(node, test.exported);
      let holds: boolean | undefined = false;
      if (tested.value !== undefined) {
        const isEqual = looselyEqual(tested.value, this.operands[index] ?? null);
        holds = isEqual === undefined ? undefined : isEqual === test.equal;
        if (holds === undefined) this.gaps.add(tested.gaps);
        if (holds) lastTested = tested;
      }
      passes = combine(test.joiner, passes, holds);
    }
    if (passes === false) return;
    const exported = collect === undefined ? lastTested : this.read(node, collect);
    if (collect !== undefined) {
      if (exported?.value === undefined) return;
      this.gaps.add(exported.gaps);
    }
    if (passes === undefined) this.isCertain = false;
    else if (exported !== undefined) this.contributions.push({ node: node.id, exported });
  }

  private read(node: Exporter, path: string): Exported {
    const exported = node.at(path);
    if (!this.question.ignoreErrors && !this.asker.rules.skipsBrokenExports) this.faults.add(exported.errors);
    return exported;
  }
}

/** Answers `$[ ... ]`. Each node's exports are resolved once, and so is each distinct question. */
export class Inventory {
  constructor(
    private readonly exporters: readonly Exporter[],
    private readonly answers: AnswerStore,
  ) {}

  answer(query: Query, asker: Asker): Value {
    const operands = operandsOf(query, asker);
    if (operands.includes(FAILED)) return FAILED;
    const key = fingerprint([query.written, asker.environment, operands]);
    let answer = this.answers.get(key);
    if (answer === undefined) {
      answer = new Poll(query, asker, operands, this.exporters).answer();
      // The values themselves are the exporters'. Their text is the answer's, once it has been written out.
      const { values, bytes } = sizeOf(answer.value ?? null);
      this.answers.set(key, answer, 2 * key.length + 50 * values + bytes + 1000 * answer.errors.length);
    }
    const neededHere = (fault: Diagnostic): Diagnostic => {
      const here =
        fault.positions.length === 0 ? query.position() : { ...query.position(), label: "needed by this query" };
      return { ...fault, positions: [...fault.positions, here] };
    };
    for (const found of answer.errors) asker.report(neededHere(found));
    for (const gap of answer.gaps ?? []) asker.noteGap(neededHere(gap));
    return answer.value ?? FAILED;
  }

  /** For `explain`. */
  contributions(query: Query, asker: Asker): readonly Contribution[] {
    return new Poll(query, asker, operandsOf(query, asker), this.exporters).contributions;
  }
}

function operandsOf({ question }: Query, asker: Asker): Value[] {
  return question.tests.map(({ against }) => asker.expand(against));
}

export function queryInExport(query: Query): Diagnostic {
  const message = "an export that a query reads cannot itself need a query, and nor can its node's environment";
  return diagnostic("error", "invalid-query", message, [query.position()]);
}
