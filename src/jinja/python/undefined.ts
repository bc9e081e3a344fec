import { currentMeter, fail, spend } from "./fuel.js";
import { PythonObject, type PyValue, typeOf } from "./objects.js";

/** Why a value is undefined. It is worked out only if a diagnostic needs it. */
export interface Absence {
  readonly message: string;
  readonly help?: string | undefined;
}

/** Jinja's undefined value: false, empty and printed as nothing, but a fault in any other use. */
export class Undefined extends PythonObject {
  readonly type: string = "Undefined";
  /** Where it came to be. */
  readonly place = currentMeter().place();

  /** With no `explain`, the template asked for nothing, as `a if b` does, and printing it earns no warning. */
  constructor(readonly explain?: () => Absence) {
    super();
    spend(16);
  }

  fail(): never {
    const { message, help } = this.explain?.() ?? { message: 'an "if" with no "else" gave no value' };
    fail(message, help);
  }

  override describe(): string {
    return `${this.text()}Undefined`;
  }

  override text(): string {
    currentMeter().printed(this);
    return "";
  }

  override items(): Iterable<PyValue> {
    return [];
  }

  override length(): number {
    return 0;
  }
}

export function absent(message: string): Undefined {
  return new Undefined(() => ({ message }));
}

/** Fails for a value of the wrong type; for an undefined one, by saying what is undefined. */
export function wrongType(wanted: string, thing: PyValue): never {
  if (thing instanceof Undefined) thing.fail();
  fail(`expected ${wanted}, found ${typeOf(thing)}`, thing instanceof PythonObject ? listAdvice(thing) : undefined);
}

function listAdvice(thing: PythonObject): string | undefined {
  return thing.items && thing.type !== "tuple" ? 'add "| list"' : undefined;
}
