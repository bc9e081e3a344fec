import { UnknownUsed } from "../python/fuel.js";
import { type Named, type PyValue, Stream } from "../python/objects.js";
import type { Run } from "./run.js";
import { UNKNOWN } from "./unknowns.js";

/**
 * What an operation does with its operands. That decides what it makes of the secrets and unknown values inside them.
 *
 * | reach | example | an unknown value | a secret |
 * |---|---|---|---|
 * | `stores` | `append` | is stored like any other | stays as it is |
 * | `picks` | `first` | makes the result unknown only if it is an operand | stays as it is |
 * | `merges` | `defaults.merge` | makes the result unknown at any depth, unless it is only encrypted | stays as it is |
 * | `selects` | `sort` | makes the result unknown at any depth | stays as it is |
 * | `computes` | `join` | makes the result unknown at any depth | makes the result secret |
 *
 * `selects` and `computes` also count as reading all of an operand, where `merges` only passes it on.
 */
export type OperandUse = "stores" | "picks" | "merges" | "selects" | "computes";

const PICKING_FILTERS = /^(?:attr|batch|count|d|default|dictsort|first|items|last|length|list|reverse|slice|traverse)$/;
const SELECTING_FILTERS = /^(?:groupby|random|reject|rejectattr|select|selectattr|sort|unique)$/;

/** Whether a filter that picks goes through the entries of its operand. */
export function opensOperand(name: string): boolean {
  return /^(?:batch|count|dictsort|first|items|last|length|list|reverse|slice)$/.test(name);
}

/** Whether a filter may change the list or dict that it is given. */
export function changesOperand(name: string): boolean {
  return name === "method_call" || name.endsWith("_dict_key_value");
}

/** A filter that is not listed computes, which is always safe. */
export function reachOfFilter(name: string, args: readonly PyValue[], named: Named): OperandUse {
  if (PICKING_FILTERS.test(name)) return "picks";
  const mapsAttribute = name === "map" && args.length === 0 && named.has("attribute");
  return mapsAttribute || SELECTING_FILTERS.test(name) ? "selects" : "computes";
}

function isBlocked({ unknowns }: Run, reach: OperandUse, operands: readonly PyValue[]): boolean {
  if (reach === "stores" || !(unknowns.any || unknowns.tolerated)) return false;
  if (reach === "merges") return operands.some((operand) => unknowns.is(operand) || unknowns.hidesShape(operand));
  return operands.some((operand) => (reach === "picks" ? unknowns.is(operand) : unknowns.isWithin(operand)));
}

/** Runs an operation that knows nothing of secrets and unknown values. Gives `UNKNOWN` itself if it could not finish. */
export function operate(run: Run, reach: OperandUse, operands: readonly PyValue[], operation: () => PyValue): PyValue {
  const { secrets, depth, readLog } = run;
  if (readLog && (reach === "selects" || reach === "computes")) {
    for (const operand of operands) readLog.usedWhole(operand);
  }
  if (isBlocked(run, reach, operands)) return UNKNOWN;
  const changed: PyValue[] | undefined = secrets.any && reach === "computes" ? [] : undefined;
  run.changed = changed;
  let result: PyValue;
  try {
    result = operation();
  } catch (error) {
    if (!(error instanceof UnknownUsed)) throw error;
    run.depth = depth;
    return UNKNOWN;
  }
  if (reach === "computes") run.suspects?.computed(operands, result);
  if (result instanceof Stream && !operands.includes(result)) {
    result.operands = operands;
    result.awaitsSecrets = reach === "computes" && !secrets.any;
  }
  if (!secrets.any) return result;
  for (const operand of operands) {
    if (reach === "computes") secrets.computedWith(operand);
    else secrets.pickedUp(operand);
  }
  // What it has put into a list or dict may be computed from the secret, too.
  if (secrets.touched) for (const container of changed ?? []) secrets.add(container);
  return result;
}
