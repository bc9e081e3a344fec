import { type Diagnostic, diagnostic, faultKey, isError } from "../../base/diagnostics/diagnostic.js";
import { fingerprint, pythonEqual } from "../../base/values/equality.js";
import { isReadable, mapScalars } from "../../base/values/opacity.js";
import { sizeOf } from "../../base/values/size.js";
import { revealed, type Value } from "../../base/values/value.js";
import type { Exported, Exporter, Peers } from "../../model/exports.js";
import type { ParsedQuery, Query, Unresolved } from "../document/unresolved.js";
import { FAILED } from "./evaluation.js";
import { UNKNOWN } from "./text.js";

/** Every node that asks repeats these, so a fault that the whole fleet has would cost its size squared. */
const MOST_FAULTS = 10;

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
  report(finding: Diagnostic): void;
  noteGap(gap: Diagnostic): void;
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
    for (const finding of faults) {
      const isFirstError = !this.hasError && isError(finding);
      this.hasError ||= isFirstError;
      if (this.byKey.size >= MOST_FAULTS && !isFirstError) continue;
      if (!this.byKey.has(faultKey(finding))) this.byKey.set(faultKey(finding), finding);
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
  /** Each export that the query names and no node so far has, with one of a near spelling if there is any. */
  private readonly unseen = new Map<string, string | undefined>();

  constructor(
    private readonly query: Query,
    private readonly asker: Asker,
    private readonly operands: readonly Value[],
    exporters: readonly Exporter[],
  ) {
    const { collect, tests } = query.question;
    if (collect !== undefined) this.unseen.set(collect, undefined);
    for (const { exported } of tests) this.unseen.set(exported, undefined);
    for (const node of exporters) {
      if (node.errors.length === 0) this.lookForUnseen(node);
      if (!this.reaches(node)) continue;
      if (node.errors.length > 0) this.faults.add(node.errors);
      else this.ask(node);
    }
  }

  private get question(): ParsedQuery {
    return this.query.question;
  }

  answer(): Exported {
    if (this.faults.hasError) return { errors: this.faults.all() };
    const errors = [...this.faults.all(), ...Array.from(this.unseen, ([path, near]) => this.unknownExport(path, near))];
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
  private lookForUnseen(node: Exporter): void {
    for (const [path, near] of this.unseen) {
      const exported = node.at(path);
      if (exported.value !== undefined || exported.errors.length > 0) this.unseen.delete(path);
      else this.unseen.set(path, near ?? exported.near);
    }
  }

  private unknownExport(path: string, near: string | undefined): Diagnostic {
    const help = near === undefined ? "the query gives nothing until one does" : `did you mean "${near}"?`;
    const unknown = diagnostic("warning", "unknown-export", `no node exports "${path}"`, [], help);
    return near !== undefined && this.asker.rules.refusesSlips ? { ...unknown, usual: "error" } : unknown;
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
export function answerQuery(query: Query, asker: Asker, peers: Peers): Value {
  const operands = operandsOf(query, asker);
  if (operands.includes(FAILED)) return FAILED;
  const key = fingerprint([query.written, asker.environment, operands]);
  let answer = peers.answers.get(key);
  if (answer === undefined) {
    answer = new Poll(query, asker, operands, peers.exporters).answer();
    // The values themselves are the exporters'. Their text is the answer's, once it has been written out.
    const { values, bytes } = sizeOf(answer.value ?? null);
    peers.answers.set(key, answer, 2 * key.length + 50 * values + bytes + 1000 * answer.errors.length);
  }
  const neededHere = (fault: Diagnostic): Diagnostic => {
    const label = fault.positions.length === 0 ? {} : { label: "needed by this query" };
    return { ...fault, positions: [...fault.positions, { ...query.position(), ...label }] };
  };
  for (const fault of answer.errors) asker.report(neededHere(fault));
  for (const gap of answer.gaps ?? []) asker.noteGap(neededHere(gap));
  return answer.value ?? FAILED;
}

/** The exports that make up a query's answer, for `explain`. */
export function contributionsTo(query: Query, asker: Asker, peers: Peers): readonly Contribution[] {
  return new Poll(query, asker, operandsOf(query, asker), peers.exporters).contributions;
}

function operandsOf({ question }: Query, asker: Asker): Value[] {
  return question.tests.map(({ against }) => asker.expand(against));
}

export function queryInExport(query: Query): Diagnostic {
  const message = "this query is part of an export or an environment, and those are what queries read";
  const help = "export a value that needs no query, and put the query in the node that uses it";
  return diagnostic("error", "query-cycle", message, [query.position()], help);
}
