import { didYouMean } from "../../base/diagnostics/suggest.js";
import { Opaque } from "../../base/values/value.js";
import { arithmetic, negate } from "../python/arithmetic.js";
import { compare } from "../python/comparison.js";
import { newDict, setItem } from "../python/container-methods.js";
import { ascend, checkTextLength, descend, fail, spend } from "../python/fuel.js";
import { dotted, missingMember, subscripted } from "../python/members.js";
import {
  Callable,
  type Named,
  NO_NAMED,
  PythonObject,
  type PyValue,
  Tuple,
  truthy,
  typeOf,
} from "../python/objects.js";
import { asDict, slice, toList } from "../python/sequences.js";
import { asText, str } from "../python/text.js";
import { Undefined } from "../python/undefined.js";
import type { Arguments, CallNode, ExpressionNode, FilterNode, NameNode } from "../syntax/ast.js";
import { RAW_ADVICE } from "../syntax/syntax-fault.js";
import { Loop } from "./loop.js";
import { Macro } from "./macro.js";
import { changesOperand, type OperandUse, opensOperand, operate, reachOfFilter } from "./operation.js";
import type { Run } from "./run.js";
import type { Scope } from "./scope.js";
import { spell } from "./spelling.js";
import { UNKNOWN } from "./unknowns.js";

type OfKind<Kind extends ExpressionNode["kind"]> = ExpressionNode & { readonly kind: Kind };

/** These tell only what type a value has, which is no secret. */
const TYPE_TESTS = /^(?:defined|undefined|none|string|number|mapping|sequence|iterable|list)$/;

export function evaluate(run: Run, node: ExpressionNode, scope: Scope): PyValue {
  descend();
  const value = compute(run, node, scope);
  ascend();
  run.secrets.pickedUp(value);
  return run.unknowns.is(value) && !(value instanceof Opaque) ? UNKNOWN : value;
}

/** Produces a value that will be kept, and is remembered as a secret if it was built from one. */
export function toStore(run: Run, produce: () => PyValue): PyValue {
  const { secrets } = run;
  const { touched } = secrets;
  secrets.touched = false;
  const value = produce();
  // A method such as `append` gives None whatever it is given, and that must not hide every other None.
  if (secrets.touched && value !== null) secrets.add(value);
  secrets.touched = touched;
  return value;
}

export function evaluateToStore(run: Run, node: ExpressionNode, scope: Scope): PyValue {
  return toStore(run, () => evaluate(run, node, scope));
}

/** Evaluates where an undefined value is expected, and so earns no warning. */
export function evaluateQuietly(run: Run, node: ExpressionNode, scope: Scope): PyValue {
  run.quiet++;
  const value = evaluate(run, node, scope);
  run.quiet--;
  return value;
}

/** Whether a condition holds, or undefined if that is unknown. */
export function decide(run: Run, node: ExpressionNode, scope: Scope): boolean | undefined {
  const { touched } = run.secrets;
  const value = evaluateQuietly(run, node, scope);
  run.secrets.touched = touched;
  return value instanceof Opaque ? undefined : truthy(value);
}

/** The value of a choice that we cannot make. The alternatives still run, for what they might change. */
function eitherOf(run: Run, alternatives: readonly (ExpressionNode | undefined)[], scope: Scope): PyValue {
  for (const node of alternatives) if (node) run.speculate(() => evaluate(run, node, scope));
  return UNKNOWN;
}

/** Evaluates a node's last operand, then moves to the node, which a fault from now on belongs to. */
function operand(run: Run, node: ExpressionNode, inner: ExpressionNode, scope: Scope): PyValue {
  const value = evaluate(run, inner, scope);
  run.at = node.at;
  return value;
}

function compute(run: Run, node: ExpressionNode, scope: Scope): PyValue {
  switch (node.kind) {
    case "constant":
      return node.value;
    case "name":
      return variable(run, node, scope);
    case "list":
    case "tuple": {
      const items = node.items.map((item) => evaluateToStore(run, item, scope));
      return node.kind === "list" ? items : new Tuple(items);
    }
    case "dict":
      return dictLiteral(run, node, scope);
    case "concat":
      return concatenation(run, node, scope);
    case "attribute": {
      const owner = operand(run, node, node.owner, scope);
      if (owner instanceof Opaque) return UNKNOWN;
      const member = dotted(owner, node.name);
      return member === undefined ? missingMember(owner, node.name, () => `"${spell(node)}"`) : member;
    }
    case "item": {
      const owner = evaluate(run, node.owner, scope);
      const key = operand(run, node, node.key, scope);
      if (owner instanceof Opaque || run.unknowns.isWithin(key)) return UNKNOWN;
      const member = subscripted(owner, key);
      return member === undefined ? missingMember(owner, key, () => `"${spell(node)}"`) : member;
    }
    case "slice": {
      const owner = operand(run, node, node.owner, scope);
      const bounds = node.bounds.map((bound) => (bound ? operand(run, node, bound, scope) : null));
      run.opened(owner);
      const part = operate(run, "picks", [owner, ...bounds], () => slice(owner, bounds));
      run.suspects?.tookPart(owner, part);
      return part;
    }
    case "call":
      return call(run, node, scope);
    case "filtered": {
      const guarded = node.filter.name === "default" || node.filter.name === "d";
      const value = guarded ? evaluateQuietly(run, node.operand, scope) : evaluate(run, node.operand, scope);
      return applyFilter(run, node.filter, value, scope);
    }
    case "test":
      return applyTest(run, node, scope);
    case "not": {
      const value = evaluate(run, node.operand, scope);
      return value instanceof Opaque ? UNKNOWN : !truthy(value);
    }
    case "negative":
    case "positive": {
      const value = operand(run, node, node.operand, scope);
      if (value instanceof Opaque) return UNKNOWN;
      return node.kind === "negative" ? negate(value) : negate(negate(value));
    }
    case "and":
    case "or":
      return shortCircuit(run, node, scope);
    case "arithmetic": {
      const left = evaluate(run, node.left, scope);
      const right = operand(run, node, node.right, scope);
      const reach = Array.isArray(left) ? "picks" : "computes";
      if (reach === "picks") for (const list of [left, right]) run.opened(list);
      return operate(run, reach, [left, right], () => arithmetic(node.operator, left, right));
    }
    case "compare": {
      run.quiet++;
      const outcome = comparison(run, node, scope);
      run.quiet--;
      return outcome;
    }
    case "choice": {
      const holds = decide(run, node.test, scope);
      if (holds === undefined) return eitherOf(run, [node.chosen, node.otherwise], scope);
      if (holds) return evaluate(run, node.chosen, scope);
      return node.otherwise ? evaluate(run, node.otherwise, scope) : new Undefined();
    }
  }
}

function variable(run: Run, { name, local, at }: NameNode, scope: Scope): PyValue {
  const { environment, library } = run;
  run.at = at;
  let value = scope.get(name, local);
  if (value === undefined && !local) value = environment.global(name);
  if (value !== undefined) return value;
  const builtin = local ? undefined : library.functions.get(name);
  if (builtin)
    return new Callable((args, named) => builtin(null, args, named), name === "dict" || name === "namespace");
  return new Undefined(() => {
    const names = [...scope.names(), ...environment.globalNames(), ...library.functions.keys()];
    spend(names.length);
    return {
      message: `"${name}" is undefined`,
      help: didYouMean(name, names) ?? `if it is meant for another tool, ${RAW_ADVICE}`,
    };
  });
}

function dictLiteral(run: Run, node: OfKind<"dict">, scope: Scope): PyValue {
  const dict = newDict();
  let keysAreKnown = true;
  for (const [keyNode, valueNode] of node.entries) {
    const key = evaluateToStore(run, keyNode, scope);
    const value = evaluateToStore(run, valueNode, scope);
    run.at = keyNode.at;
    if (run.unknowns.isWithin(key)) keysAreKnown = false;
    else setItem(dict, key, value);
    if (typeof key === "string") run.suspects?.gotUnder(key, value);
  }
  return keysAreKnown ? dict : UNKNOWN;
}

function concatenation(run: Run, node: ExpressionNode & { items: ExpressionNode[] }, scope: Scope): PyValue {
  let text = "";
  let isKnown = true;
  const parts: PyValue[] | undefined = run.suspects && [];
  for (const item of node.items) {
    const value = operand(run, node, item, scope);
    const part = typeof value === "string" ? value : operate(run, "computes", [value], () => str(value));
    if (typeof part === "string") text += part;
    else isKnown = false;
    parts?.push(part);
    checkTextLength(text.length);
  }
  if (parts) run.suspects?.computed(parts, text);
  return isKnown ? text : UNKNOWN;
}

function shortCircuit(
  run: Run,
  node: ExpressionNode & { left: ExpressionNode; right: ExpressionNode },
  scope: Scope,
): PyValue {
  const { touched } = run.secrets;
  const left = evaluate(run, node.left, scope);
  if (left instanceof Opaque) return eitherOf(run, [node.right], scope);
  if (truthy(left) === (node.kind === "or")) return left;
  // The left side was only a condition.
  run.secrets.touched = touched;
  return evaluate(run, node.right, scope);
}

function comparison(run: Run, node: OfKind<"compare">, scope: Scope): PyValue {
  let left = evaluate(run, node.first, scope);
  for (const [operator, next] of node.rest) {
    const right = operand(run, node, next, scope);
    const asksForKey = right instanceof Map && (operator === "in" || operator === "not in");
    const outcome = operate(run, asksForKey ? "picks" : "computes", [left, right], () =>
      compare(operator, left, right),
    );
    if (outcome !== true) return outcome;
    left = right;
  }
  return true;
}

interface Given {
  readonly args: PyValue[];
  readonly named: Named;
}

/** Undefined if an unknown value is spread, so that we cannot tell what the arguments are. */
function argumentsOf(run: Run, { at, args }: { at: number; args: Arguments }, scope: Scope): Given | undefined {
  let positional = args.positional.map((node) => evaluateToStore(run, node, scope));
  const spread = args.spread && evaluateToStore(run, args.spread, scope);
  if (spread instanceof Opaque) return undefined;
  if (spread !== undefined) positional = positional.concat(toList(spread));
  if (args.named.size === 0 && args.spreadNamed === undefined) {
    run.at = at;
    return { args: positional, named: NO_NAMED };
  }
  const named = new Map<string, PyValue>();
  for (const [name, node] of args.named) named.set(name, evaluateToStore(run, node, scope));
  for (const [name, value] of run.suspects ? named : []) run.suspects?.stored(name, value);
  const spreadNamed = args.spreadNamed && evaluateToStore(run, args.spreadNamed, scope);
  if (spreadNamed instanceof Opaque) return undefined;
  for (const [name, value] of spreadNamed === undefined ? [] : asDict(spreadNamed)) {
    spend(2);
    run.secrets.pickedUp(name);
    if (named.has(asText(name))) fail("an argument is named twice");
    named.set(asText(name), value);
  }
  run.at = at;
  return { args: positional, named };
}

function operandsOf({ args, named }: Given): PyValue[] {
  return named.size === 0 ? args : [...args, ...named.values()];
}

export function applyFilter(run: Run, filter: FilterNode, value: PyValue, scope: Scope): PyValue {
  const given = argumentsOf(run, filter, scope);
  if (given === undefined) return UNKNOWN;
  const { args, named } = given;
  const apply = run.library.named("filter", filter.name);
  const reach = reachOfFilter(filter.name, args, named);
  if (reach === "picks" && (run.readLog || run.suspects) && opensOperand(filter.name)) run.opened(value);
  const result = operate(run, reach, [value, ...operandsOf(given)], () => apply(value, args, named));
  if (result === UNKNOWN && changesOperand(filter.name)) run.unknowns.spoil(value);
  return result;
}

function applyTest(run: Run, node: OfKind<"test">, scope: Scope): PyValue {
  const { touched } = run.secrets;
  run.quiet++;
  const value = evaluate(run, node.operand, scope);
  const given = argumentsOf(run, node, scope);
  const apply = run.library.named("test", node.name);
  const isOfType = TYPE_TESTS.test(node.name);
  let outcome: PyValue = UNKNOWN;
  if (given !== undefined) {
    const operands = [value, ...operandsOf(given)];
    outcome = operate(run, isOfType ? "picks" : "computes", operands, () => apply(value, given.args, given.named));
  }
  run.quiet--;
  if (isOfType) run.secrets.touched = touched;
  return outcome;
}

function reachOfCall(callee: PythonObject): OperandUse {
  if (!callee.onlyMovesData) return "computes";
  // Our own methods and functions can store an unknown value. An environment's are never given one.
  return callee instanceof Callable ? "stores" : "merges";
}

export function call(run: Run, node: CallNode, scope: Scope, caller?: PyValue): PyValue {
  const callee = evaluate(run, node.callee, scope);
  const given = argumentsOf(run, node, scope);
  run.unknowns.skippedCode ||= callee instanceof Opaque || given === undefined;
  if (callee instanceof Opaque) return UNKNOWN;
  if (callee instanceof Undefined) callee.fail();
  if (!(callee instanceof PythonObject && callee.call)) {
    fail(`"${spell(node.callee)}" cannot be called: it is ${typeOf(callee)}`);
  }
  const receiver = callee instanceof Callable ? callee.changes : undefined;
  if (given === undefined) {
    run.unknowns.spoil(receiver ?? null);
    return UNKNOWN;
  }
  spend(2);
  const named = caller === undefined ? given.named : new Map([...given.named, ["caller", caller]]);
  // These run tags, which look after secrets and unknown values themselves.
  if (callee instanceof Macro || callee instanceof Loop) return callee.call(given.args, named);
  const reach = reachOfCall(callee);
  const unansweredBefore = run.unanswered.size;
  const result = operate(run, reach, operandsOf(given), () => callee.call?.(given.args, named) ?? null);
  run.suspects?.tookPart(callee, result);
  // The default of `pillar.get('password', 'x')` stands in for that key.
  const [key] = given.args;
  if (run.suspects && typeof key === "string" && /\bget\W*$/.test(spell(node.callee)))
    run.suspects.gotUnder(key, result);
  if (result === UNKNOWN) {
    run.unknowns.skippedCode ||= run.unanswered.size === unansweredBefore;
    // The call did not happen, so what it would have merged into is unknown too.
    const target = reach === "merges" ? given.args[0] : receiver;
    run.unknowns.spoil(target ?? null);
  }
  return result;
}
