import type { Value, ValueList, ValueMap } from "../../base/values/value.js";
import { Builtins } from "../../jinja/python/builtins.js";
import { currentMeter, Fault, spend, unsupported } from "../../jinja/python/fuel.js";
import { type Named, PythonObject, type PyValue } from "../../jinja/python/objects.js";
import { copyData } from "../../jinja/runtime/copy-on-write.js";
import { answerTemplate, isFunctionName } from "./answers.js";
import { type SaltCaller, SaltRefusal } from "./caller.js";
import { carryBack } from "./functions/carry-back.js";
import { CONFIG } from "./functions/config.js";
import { ENCODING } from "./functions/encoding.js";
import { LOG } from "./functions/log.js";
import { LOOKUPS } from "./functions/lookups.js";
import { MATCH } from "./functions/match.js";
import { MERGING } from "./functions/merging.js";
import { NeedsSalt, type Scope } from "./functions/scope.js";

/** The render that calls. */
interface Host extends Pick<Scope, "section" | "minionId"> {
  readonly salt: SaltCaller | undefined;
}

const BUILT_IN = new Builtins([CONFIG, ENCODING, LOG, LOOKUPS, MATCH, MERGING]);

/** These pick or merge values and make none, so a secret in an argument is still known for one in the result. */
const ONLY_MOVES_DATA =
  /^(?:(?:pillar|grains|config)\.(?:get|item|filter_by)|defaults\.(?:merge|update|deepcopy)|slsutil\.(?:merge|merge_all|update))$/;

/** The Salt functions that need no Salt. */
export function builtInFunctionNames(): string[] {
  return Array.from(BUILT_IN.keys()).sort();
}

function plainArguments(args: readonly PyValue[], named: Named): [ValueList, ValueMap] {
  return [args.map((arg) => copyData(arg)), new Map(Array.from(named, ([key, arg]) => [key, copyData(arg)]))];
}

/** Makes a call through the host's caller. What that throws comes back as it is, to tell it from the render's faults. */
function callOut(salt: SaltCaller, name: string, args: readonly PyValue[], named: Named): PyValue | Error | undefined {
  currentMeter().callsSalt = true;
  spend(500);
  const [positional, keywords] = plainArguments(args, named);
  let changed: readonly [ValueList, ValueMap] | undefined;
  let result: Value | undefined;
  try {
    result = salt(name, positional, keywords, (...changedArguments) => {
      changed = changedArguments;
    });
  } catch (error) {
    return error instanceof Error ? error : new Error(String(error));
  }
  if (changed !== undefined) carryBack([[...args], new Map(named)], changed);
  return result === undefined ? undefined : (copyData(result as PyValue) as PyValue);
}

function failure(name: string, error: Error): Fault {
  if (error instanceof SaltRefusal) return new Fault("salt-function", `the Salt function "${name}" ${error.message}`);
  return new Fault("salt-function", `the Salt function "${name}" failed`, error.message);
}

/** `salt`, one of its modules, or a function, as `name` is empty, `pillar` or `pillar.get`. */
export class SaltFunctions extends PythonObject {
  readonly type: string = "Salt function";
  override readonly onlyMovesData: boolean;

  constructor(
    private readonly host: Host,
    private readonly name: string,
  ) {
    super();
    this.onlyMovesData = ONLY_MOVES_DATA.test(name);
  }

  override attribute(name: string): PyValue | undefined {
    if (this.name.includes(".")) return undefined;
    return new SaltFunctions(this.host, this.name === "" ? name : `${this.name}.${name}`);
  }

  override items(): Iterable<PyValue> {
    return unsupported("listing Salt's functions, or asking whether one exists,");
  }

  override call(args: readonly PyValue[], named: Named): PyValue {
    const builtIn = BUILT_IN.get(this.name);
    if (builtIn === undefined) return this.callSalt(args, named);
    try {
      return builtIn(this.scope(), args, named);
    } catch (error) {
      if (!(error instanceof NeedsSalt)) throw error;
      return this.callSalt(args, new Map([...named, ...error.moreNamed]), error.reason);
    }
  }

  private scope(): Scope {
    const { host } = this;
    return {
      section: (name) => host.section(name),
      minionId: () => host.minionId(),
      ask: (name, args, named) => {
        const answer = host.salt && callOut(host.salt, name, args, named);
        // A built-in function can do without, so it is not subject to salt_functions.
        if (answer instanceof SaltRefusal) return undefined;
        if (answer instanceof Error) throw failure(name, answer);
        return answer;
      },
    };
  }

  /** `reason` is what kept the built-in function of this name from answering. */
  private callSalt(args: readonly PyValue[], named: Named, reason?: string): PyValue {
    const { name, host } = this;
    if (!isFunctionName(name)) {
      const message = "a Salt function's name must be a module and a function";
      throw new Fault("salt-function", message, "write salt['module.function'](...)");
    }
    const answer = host.salt && callOut(host.salt, name, args, named);
    if (answer instanceof Error) throw failure(name, answer);
    if (answer !== undefined) return answer;
    const message = `the Salt function "${name}" ${host.salt ? "has no answer" : "needs a running Salt"}`;
    const limit = reason === undefined ? "" : `the built-in one does not handle ${reason}; `;
    const help = `${limit}add to the answers file: ${answerTemplate(name, ...plainArguments(args, named))}`;
    return currentMeter().noAnswer(new Fault("salt-function", message, help));
  }
}
