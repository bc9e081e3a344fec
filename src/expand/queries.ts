import { type Diagnostic, diagnostic, isError } from "../diagnostics/diagnostic.js";
import type { Query, QueryTest, Unresolved } from "../document/unresolved.js";
import { fingerprint } from "../values/equality.js";
import { keyIn } from "../values/keys.js";
import { Float, isList, isMap, isScalar, type Key, type Value } from "../values/value.js";
import { FAILED } from "./evaluation.js";

/** A value, or the errors that stand in its way. Neither, where there is nothing at the path. */
export interface Exported {
  readonly value?: Value;
  readonly errors: readonly Diagnostic[];
}

export interface QueryRules {
  readonly skipsBrokenNodes: boolean;
  readonly skipsBrokenExports: boolean;
}

/** The node that holds a query. */
export interface Asker {
  readonly environment: string;
  readonly rules: QueryRules;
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

/** Python's `==`, by which `1`, `1.0` and `true` are equal. */
function pythonEqual(left: Value, right: Value): boolean {
  if (isList(left) && isList(right))
    return left.length === right.length && left.every((item, index) => pythonEqual(item, right[index] ?? null));
  if (isMap(left) && isMap(right)) {
    const twin = (key: Key): Value | undefined => right.get(keyIn(right, key));
    return (
      left.size === right.size &&
      [...left].every(([key, item]) => twin(key) !== undefined && pythonEqual(item, twin(key) ?? null))
    );
  }
  const number = (value: Value): unknown =>
    value instanceof Float ? value.value : typeof value === "boolean" ? Number(value) : value;
  return isScalar(left) && isScalar(right) && number(left) === number(right);
}

/** Answers `$[ ... ]`. Each node's exports are resolved once, and so is each distinct question. */
export class Inventory {
  constructor(
    private readonly exporters: readonly Exporter[],
    private readonly answers: Map<string, Exported>,
  ) {}

  answer(query: Query, asker: Asker, expand: (value: Unresolved) => Value, report: (found: Diagnostic) => void): Value {
    const operands = query.question.tests.map(({ against }) => expand(against));
    const key = fingerprint([query.written, asker.environment, operands]);
    const answer = this.answers.get(key) ?? this.ask(query, asker, operands);
    this.answers.set(key, answer);
    for (const found of answer.errors) {
      report({ ...found, positions: [...found.positions, { ...query.position(), label: "needed by this query" }] });
    }
    return answer.value ?? FAILED;
  }

  private ask({ question }: Query, { environment, rules }: Asker, operands: readonly Value[]): Exported {
    const errors: Diagnostic[] = [];
    const collected = new Map<string, Value>();
    for (const node of this.exporters) {
      if (node.environment === undefined && rules.skipsBrokenNodes) continue;
      if (!question.allEnvironments && (node.environment ?? environment) !== environment) continue;
      errors.push(...node.errors);
      if (node.errors.length > 0) continue;
      const at = (path: string): Value | undefined => {
        const exported = node.at(path);
        if (!question.ignoreErrors && !rules.skipsBrokenExports) errors.push(...exported.errors);
        return exported.value;
      };
      const passes = (sofar: boolean, { joiner, exported, equal }: QueryTest, index: number): boolean => {
        const value = at(exported);
        const holds = value !== undefined && pythonEqual(value, operands[index] ?? null) === equal;
        return joiner === "and" ? sofar && holds : sofar || holds;
      };
      const value = question.collect === undefined ? null : at(question.collect);
      if (question.tests.reduce(passes, true) && value !== undefined) collected.set(node.id, value);
    }
    if (errors.some(isError)) return { errors };
    return { value: question.collect === undefined ? [...collected.keys()] : collected, errors };
  }
}

export function queryInExport(query: Query): Diagnostic {
  return diagnostic("error", "invalid-query", "an export that a query reads cannot itself need a query", [
    query.position(),
  ]);
}
