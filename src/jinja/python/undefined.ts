import { type Absence, currentMeter, Fault, fail, type Spot, spend } from "./fuel.js";
import { PythonObject, type PyValue, typeOf } from "./objects.js";

/**
 * Jinja's undefined value: false, empty and printed as nothing, but a fault in any other use.
 * Under `StrictUndefined`, those three are faults too.
 */
export class Undefined extends PythonObject {
  readonly type: string = "Undefined";
  /** Where it came to be. */
  readonly spot: Spot = currentMeter().spot();

  /** With no `explain`, the template asked for nothing, as `a if b` does, and printing it earns no warning. */
  constructor(readonly explain: (() => Absence) | undefined = undefined) {
    super();
    spend(16);
  }

  fail(): never {
    const { message, help } = this.explain?.() ?? { message: 'an "if" with no "else" gave no value' };
    throw new Fault("template", message, help, undefined, this.spot);
  }

  get isStrict(): boolean {
    return this.explain !== undefined && currentMeter().strictUndefined;
  }

  /** For a use that only `StrictUndefined` refuses. */
  failIfStrict(): void {
    if (!this.isStrict || this.explain === undefined) return;
    const { message, help } = this.explain();
    throw new Fault("template", message, help, this.spot);
  }

  override describe(): string {
    currentMeter().printed(this);
    return "Undefined";
  }

  override text(): string {
    this.failIfStrict();
    currentMeter().printed(this);
    return "";
  }

  override items(): Iterable<PyValue> {
    this.failIfStrict();
    currentMeter().printed(this);
    return [];
  }

  override length(): number {
    this.failIfStrict();
    return 0;
  }
}

export function absent(message: string): Undefined {
  return new Undefined(() => ({ message }));
}

/** Fails for a value of the wrong type; for an undefined one, by saying what is undefined. */
export function wrongType(wanted: string, value: PyValue): never {
  if (value instanceof Undefined) value.fail();
  fail(`expected ${wanted}, found ${typeOf(value)}`, value instanceof PythonObject ? listAdvice(value) : undefined);
}

function listAdvice(value: PythonObject): string | undefined {
  return value.items && value.type !== "tuple" ? 'add "| list"' : undefined;
}
