import type { Value, ValueList, ValueMap } from "../../base/values/value.js";
import { Builtins } from "../../jinja/python/builtins.js";
import { currentMeter, Fault, spend, unsupported } from "../../jinja/python/fuel.js";
import { type Named, NO_NAMED, PythonObject, type PyValue, truthy } from "../../jinja/python/objects.js";
import { asText } from "../../jinja/python/text.js";
import { copyData } from "../../jinja/runtime/copy-on-write.js";
import type { Tracking } from "../../jinja/runtime/environment.js";
import type { Suspects } from "../../jinja/runtime/suspects.js";
import { answerTemplate, isFunctionName } from "./answers.js";
import { type SaltCaller, SaltRefusal } from "./caller.js";
import { carryBack } from "./functions/carry-back.js";
import { CONFIG } from "./functions/config.js";
import { ENCODING } from "./functions/encoding.js";
import { LOG } from "./functions/log.js";
import { LOOKUPS } from "./functions/lookups.js";
import { MATCH } from "./functions/match.js";
import { MERGING } from "./functions/merging.js";
import { PATHS } from "./functions/paths.js";
import { type CallScope, NeedsSalt } from "./functions/scope.js";
import { TREE_FILES } from "./functions/tree-files.js";

/** The render that calls. */
interface CallingRender extends Omit<CallScope, "ask"> {
  readonly salt: SaltCaller | undefined;
  readonly tracking: Tracking;
}

const BUILT_IN = new Builtins([CONFIG, ENCODING, LOG, LOOKUPS, MATCH, MERGING, PATHS, TREE_FILES]);

/** These pick or merge values and make none, so a secret in an argument is still known for one in the result. */
const ONLY_MOVES_DATA =
  /^(?:(?:pillar|grains|config)\.(?:get|items?|raw|option|filter_by)|defaults\.(?:merge|update|deepcopy)|slsutil\.(?:merge|merge_all|update))$/;

/** What these modules return is a secret, whatever it is called. */
export const SECRET_MODULES = /^(?:gpg|nacl|sdb|shadow|vault)\./;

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

/** An answer is suspect in whole if the function or an argument suggests a secret, and otherwise by its own keys. */
function noteSuspects(suspects: Suspects, name: string, args: readonly PyValue[], answer: PyValue): void {
  const words = [name, ...args.filter((arg) => typeof arg === "string")];
  const isSecret = SECRET_MODULES.test(name) || words.some(suspects.namesSecret);
  // An argument is a value, so only the function's name may be shown as the reason.
  const named = suspects.search(answer, isSecret ? "secret" : undefined);
  suspects.addAll(isSecret ? named.map(([, value]) => [name, value]) : named);
}

/** `salt`, one of its modules, or a function, as `name` is empty, `pillar` or `pillar.get`. */
export class SaltFunctions extends PythonObject {
  readonly type: string = "Salt function";
  override readonly onlyMovesData: boolean;

  constructor(
    private readonly render: CallingRender,
    private readonly name: string,
  ) {
    super();
    this.onlyMovesData = ONLY_MOVES_DATA.test(name);
  }

  override attribute(name: string): PyValue | undefined {
    if (this.name.includes(".")) return undefined;
    return new SaltFunctions(this.render, this.name === "" ? name : `${this.name}.${name}`);
  }

  override items(): Iterable<PyValue> {
    return unsupported("listing Salt's functions");
  }

  override has(wanted: PyValue): boolean {
    const name = asText(wanted);
    if (BUILT_IN.has(name) || !isFunctionName(name)) return BUILT_IN.has(name);
    const names = new SaltFunctions(this.render, "sys.list_functions").call([name], NO_NAMED);
    return truthy(names);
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

  private scope(): CallScope {
    const { render } = this;
    return {
      style: render.style,
      inputs: render.inputs,
      renderFile: (source, rendering) => render.renderFile(source, rendering),
      section: (name) => render.section(name),
      minionId: () => render.minionId(),
      ask: (name, args, named) => {
        const answer = render.salt && callOut(render.salt, name, args, named);
        // A built-in function can do without, so it is not subject to salt_functions.
        if (answer instanceof SaltRefusal) return undefined;
        if (answer instanceof Error) throw failure(name, answer);
        return answer;
      },
    };
  }

  /** `reason` is what kept the built-in function of this name from answering. */
  private callSalt(args: readonly PyValue[], named: Named, reason?: string): PyValue {
    const { name, render } = this;
    if (!isFunctionName(name)) {
      const message = "a Salt function's name must be a module and a function";
      throw new Fault("salt-function", message, "write salt['module.function'](...)");
    }
    if (name === "mine.get" && render.style === "pillar" && render.tracking.unknowns.tolerated) {
      const help = "use salt['saltutil.runner']('mine.get', tgt=..., fun=...), or ask the mine in a state";
      currentMeter().warn("empty-mine", 'on a master, "mine.get" gives a plain pillar nothing', help);
    }
    const answer = render.salt && callOut(render.salt, name, args, named);
    if (answer instanceof Error) throw failure(name, answer);
    if (answer !== undefined) {
      if (render.tracking.suspects) noteSuspects(render.tracking.suspects, name, [...args, ...named.values()], answer);
      return answer;
    }
    const message = `the Salt function "${name}" ${render.salt ? "has no answer" : "needs a running Salt"}`;
    const limit = reason === undefined ? "" : `the built-in one does not handle ${reason}; `;
    const help = `${limit}add to the answers file: ${answerTemplate(name, ...plainArguments(args, named))}`;
    return currentMeter().noAnswer(new Fault("salt-function", message, help));
  }
}
