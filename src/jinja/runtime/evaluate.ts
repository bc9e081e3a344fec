import { didYouMean } from "../../diagnostics/suggest.js";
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
import type { Arguments, Call, Expression, Filter, Name } from "../syntax/ast.js";
import { RAW_ADVICE } from "../syntax/syntax-fault.js";
import type { Run } from "./run.js";
import type { Scope } from "./scope.js";
import { spell } from "./spelling.js";

export function evaluate(run: Run, node: Expression, scope: Scope): PyValue {
  descend();
  const value = compute(run, node, scope);
  ascend();
  return value;
}

/** Evaluates where an undefined value is expected, and so earns no warning. */
export function evaluateQuietly(run: Run, node: Expression, scope: Scope): PyValue {
  run.quiet++;
  const value = evaluate(run, node, scope);
  run.quiet--;
  return value;
}

/** Evaluates a node's last operand, then moves to the node, which a fault from now on belongs to. */
function operand(run: Run, node: Expression, inner: Expression, scope: Scope): PyValue {
  const value = evaluate(run, inner, scope);
  run.at = node.at;
  return value;
}

function compute(run: Run, node: Expression, scope: Scope): PyValue {
  switch (node.kind) {
    case "constant":
      return node.value;
    case "name":
      return variable(run, node, scope);
    case "list":
    case "tuple": {
      const items = node.items.map((item) => evaluate(run, item, scope));
      return node.kind === "list" ? items : new Tuple(items);
    }
    case "dict": {
      const dict = newDict();
      for (const [key, value] of node.entries)
        setItem(dict, evaluate(run, key, scope), operand(run, key, value, scope));
      return dict;
    }
    case "concat": {
      let text = "";
      for (const item of node.items) {
        text += str(operand(run, node, item, scope));
        checkTextLength(text.length);
      }
      return text;
    }
    case "attribute": {
      const owner = operand(run, node, node.owner, scope);
      const member = dotted(owner, node.name);
      return member === undefined ? missingMember(owner, node.name, () => `"${spell(node)}"`) : member;
    }
    case "item": {
      const owner = evaluate(run, node.owner, scope);
      const key = operand(run, node, node.key, scope);
      const member = subscripted(owner, key);
      return member === undefined ? missingMember(owner, key, () => `"${spell(node)}"`) : member;
    }
    case "slice": {
      const owner = operand(run, node, node.owner, scope);
      return slice(
        owner,
        node.bounds.map((bound) => (bound ? operand(run, node, bound, scope) : null)),
      );
    }
    case "call":
      return call(run, node, scope);
    case "filtered": {
      const guarded = node.filter.name === "default" || node.filter.name === "d";
      return applyFilter(run, node.filter, (guarded ? evaluateQuietly : evaluate)(run, node.operand, scope), scope);
    }
    case "test": {
      run.quiet++;
      const value = evaluate(run, node.operand, scope);
      const outcome = run.environment.library.apply("test", node.name, value, ...argumentsOf(run, node, scope));
      run.quiet--;
      return outcome;
    }
    case "not":
      return !truthy(evaluate(run, node.operand, scope));
    case "negative":
      return negate(operand(run, node, node.operand, scope));
    case "positive":
      return negate(negate(operand(run, node, node.operand, scope)));
    case "and":
    case "or": {
      const left = evaluate(run, node.left, scope);
      return truthy(left) === (node.kind === "or") ? left : evaluate(run, node.right, scope);
    }
    case "arithmetic":
      return arithmetic(node.operator, evaluate(run, node.left, scope), operand(run, node, node.right, scope));
    case "compare": {
      let left = evaluate(run, node.first, scope);
      for (const [operator, next] of node.rest) {
        const right = operand(run, node, next, scope);
        if (!compare(operator, left, right)) return false;
        left = right;
      }
      return true;
    }
    case "choice":
      if (truthy(evaluateQuietly(run, node.test, scope))) return evaluate(run, node.chosen, scope);
      return node.otherwise ? evaluate(run, node.otherwise, scope) : new Undefined();
  }
}

function variable(run: Run, { name, local, at }: Name, scope: Scope): PyValue {
  const { environment } = run;
  run.at = at;
  let value = scope.get(name, local);
  if (value === undefined && !local) value = environment.global(name);
  if (value !== undefined) return value;
  const builtin = local ? undefined : environment.library.functions.get(name);
  if (builtin) return new Callable((args, named) => builtin(null, args, named));
  return new Undefined(() => {
    const names = [...scope.names(), ...environment.globalNames, ...environment.library.functions.keys()];
    spend(names.length);
    return {
      message: `"${name}" is undefined`,
      help: didYouMean(name, names) ?? `if it is meant for another tool, ${RAW_ADVICE}`,
    };
  });
}

function argumentsOf(run: Run, { at, args }: { at: number; args: Arguments }, scope: Scope): [PyValue[], Named] {
  let positional = args.positional.map((node) => evaluate(run, node, scope));
  if (args.spread) positional = positional.concat(toList(evaluate(run, args.spread, scope)));
  const named = args.named.size > 0 || args.spreadNamed ? new Map<string, PyValue>() : undefined;
  for (const [name, node] of args.named) named?.set(name, evaluate(run, node, scope));
  for (const [name, value] of args.spreadNamed ? asDict(evaluate(run, args.spreadNamed, scope)) : []) {
    spend(2);
    if (named?.has(asText(name))) fail("an argument is named twice");
    named?.set(asText(name), value);
  }
  run.at = at;
  return [positional, named ?? NO_NAMED];
}

export function applyFilter(run: Run, filter: Filter, value: PyValue, scope: Scope): PyValue {
  return run.environment.library.apply("filter", filter.name, value, ...argumentsOf(run, filter, scope));
}

export function call(run: Run, node: Call, scope: Scope, caller?: PyValue): PyValue {
  const callee = evaluate(run, node.callee, scope);
  const [args, named] = argumentsOf(run, node, scope);
  if (callee instanceof Undefined) callee.fail();
  if (!(callee instanceof PythonObject && callee.call))
    fail(`"${spell(node.callee)}" cannot be called: it is ${typeOf(callee)}`);
  spend(2);
  return callee.call(args, caller === undefined ? named : new Map([...named, ["caller", caller]]));
}
