import { fail, spend } from "../python/fuel.js";
import { type Named, PythonObject, type PyValue, Tuple } from "../python/objects.js";
import { absent } from "../python/undefined.js";
import type { ExpressionNode, MacroDefinition } from "../syntax/ast.js";
import { Scope } from "./scope.js";

/** Runs a macro's body, after working out the `defaults` of the parameters that were not given. */
export type Invoke = (scope: Scope, defaults: readonly (readonly [string, ExpressionNode])[]) => PyValue;

export class Macro extends PythonObject {
  readonly type: string = "macro";

  constructor(
    private readonly definition: MacroDefinition,
    private readonly outer: Scope,
    private readonly invoke: Invoke,
  ) {
    super();
  }

  override attribute(attribute: string): PyValue | undefined {
    const { name, parameters, implicit } = this.definition;
    if (attribute === "name") return name;
    if (attribute === "arguments") return new Tuple([...parameters.keys()]);
    const special = /^(?:catch_(kwargs|varargs)|caller)$/.exec(attribute);
    return special ? implicit.includes(special[1] ?? attribute) : undefined;
  }

  override describe(): string {
    fail(`the macro "${this.definition.name}" is printed, not called`, "add ()");
  }

  override call(args: readonly PyValue[], named: Named): PyValue {
    const { name, parameters, implicit } = this.definition;
    spend(args.length + named.size);
    const scope = new Scope(this.outer);
    const unused = new Map(named);
    const take = (key: string): PyValue | undefined => (unused.delete(key) ? named.get(key) : undefined);
    const defaults: [string, ExpressionNode][] = [];
    let index = 0;
    for (const [parameter, fallback] of parameters) {
      const value = index < args.length ? args[index++] : take(parameter);
      if (value !== undefined) {
        scope.set(parameter, value);
        continue;
      }
      scope.set(parameter, absent(`the parameter "${parameter}" of "${name}" is not given`));
      if (fallback) defaults.push([parameter, fallback]);
    }
    if (implicit.includes("caller")) {
      scope.set("caller", take("caller") ?? absent('"caller" is undefined without {% call %}'));
    }
    if (implicit.includes("kwargs")) scope.set("kwargs", unused);
    else
      for (const key of unused.keys())
        fail(`the macro "${name}" does not take one of these arguments`, `it is "${key}"`);
    if (implicit.includes("varargs")) scope.set("varargs", new Tuple(args.slice(index)));
    else if (index < args.length) fail(`the macro "${name}" takes at most ${parameters.size} arguments`);
    return this.invoke(scope, defaults);
  }
}
