import { Builtins } from "../../jinja/python/builtins.js";
import { currentMeter, Fault, spend, unsupported } from "../../jinja/python/fuel.js";
import { type Named, PythonObject, type PyValue } from "../../jinja/python/objects.js";
import { copyData } from "../../jinja/runtime/copy-on-write.js";
import type { Value } from "../../values/value.js";
import type { SaltCaller } from "../context.js";
import { LOOKUPS, type Sections } from "./lookups.js";

type Host = Sections & { readonly salt: SaltCaller | undefined };

const lookups = new Builtins([LOOKUPS]);

/** `salt`, one of its modules, or a function, as `name` is empty, `pillar` or `pillar.get`. */
export class SaltFunctions extends PythonObject {
  readonly type: string = "Salt function";

  constructor(
    private readonly host: Host,
    private readonly name: string,
  ) {
    super();
  }

  override attribute(name: string): PyValue | undefined {
    if (this.name.includes(".")) return undefined;
    return new SaltFunctions(this.host, this.name === "" ? name : `${this.name}.${name}`);
  }

  override items(): Iterable<PyValue> {
    return unsupported("listing Salt's functions, or asking whether one exists,");
  }

  override call(args: readonly PyValue[], named: Named): PyValue {
    const { name, host } = this;
    const lookup = lookups.get(name);
    if (lookup) return lookup(host, args, named);
    if (!/^[\w-]{1,100}\.\w{1,100}$/.test(name)) {
      throw new Fault(
        "salt-function",
        "a Salt function's name must be a module and a function",
        "write salt['module.function'](...)",
      );
    }
    if (host.salt === undefined) {
      const help = `without Salt, only ${Array.from(lookups.keys()).join(", ")} can be called`;
      throw new Fault("salt-function", `the Salt function "${name}" needs a running Salt`, help);
    }
    currentMeter().volatile = true;
    spend(500);
    const positional = args.map((arg) => copyData(arg));
    const keywords = new Map(Array.from(named, ([key, arg]) => [key, copyData(arg)]));
    let result: Value | undefined;
    try {
      result = host.salt(name, positional, keywords);
    } catch (error) {
      throw new Fault(
        "salt-function",
        `the Salt function "${name}" failed`,
        error instanceof Error ? error.message : String(error),
      );
    }
    return copyData(result as PyValue) as PyValue;
  }
}
