import { Float, Opaque, type Scalar } from "../../base/values/value.js";
import { ascend, descend, fail, spend, UnknownUsed } from "./fuel.js";

/** Anything that a template can hold. Lists and dicts are changed in place, as Python's are. */
export type PyValue = Scalar | PyValue[] | Dict | PythonObject;
export type Dict = Map<PyValue, PyValue>;
export type Named = ReadonlyMap<string, PyValue>;

export const NO_NAMED: Named = new Map();

/** Whatever is not plain data. A template reaches only what these methods give it, never a JavaScript property. */
export abstract class PythonObject {
  abstract readonly type: string;

  attribute(_name: string): PyValue | undefined {
    return undefined;
  }

  /** The candidates for a misspelt attribute. */
  attributeNames(): Iterable<string> {
    return [];
  }

  /** Python's `repr`. There is none for an object that Python prints by its address. */
  describe(_repr: (value: PyValue) => string): string {
    fail(`a ${this.type} cannot be printed`, this.call ? "to call it, add ()" : undefined);
  }

  /** The values that it holds, for finding the secrets and unknown values among them. */
  contents(): Iterable<PyValue> {
    return [];
  }

  /**
   * True for a function that only picks values out of its arguments, or stores them, and so builds no text from a secret.
   * Whatever any other function gives is secret if an argument holds a secret.
   */
  readonly onlyMovesData?: boolean;

  text?(): string;
  items?(): Iterable<PyValue>;
  length?(): number;
  /** Python's `in`, where that is not a search of `items`. */
  has?(value: PyValue): boolean;
  call?(args: readonly PyValue[], named: Named): PyValue;
}

export class Callable extends PythonObject {
  readonly type: string = "function";

  constructor(
    override readonly call: (args: readonly PyValue[], named: Named) => PyValue,
    override readonly onlyMovesData: boolean = false,
    /** The list or dict that a call changes. */
    readonly changes: PyValue | undefined = undefined,
  ) {
    super();
    spend(8);
  }
}

export class Tuple extends PythonObject {
  readonly type: string = "tuple";

  /** With `fields`, it is a named tuple. */
  constructor(
    readonly entries: readonly PyValue[],
    private readonly fields?: readonly string[],
  ) {
    super();
  }

  override attribute(name: string): PyValue | undefined {
    return this.fields && this.entries[this.fields.indexOf(name)];
  }

  override describe(repr: (value: PyValue) => string): string {
    return `(${repr(this.entries.slice()).slice(1, -1)}${this.entries.length === 1 ? "," : ""})`;
  }

  override contents(): Iterable<PyValue> {
    return this.entries;
  }

  override items(): Iterable<PyValue> {
    return this.entries;
  }

  override length(): number {
    return this.entries.length;
  }
}

/** What `tojson`, `safe` and `escape` give. It is text, but escapes for HTML whatever `+` or `%` joins to it. */
export class Markup extends PythonObject {
  readonly type: string = "Markup";

  constructor(readonly value: string) {
    super();
  }

  override describe(repr: (value: PyValue) => string): string {
    return `Markup(${repr(this.value)})`;
  }

  override contents(): Iterable<PyValue> {
    return [this.value];
  }

  override text(): string {
    return this.value;
  }
}

export class Range extends PythonObject {
  readonly type: string = "range";

  constructor(
    readonly start: number,
    readonly stop: number,
    readonly step: number,
  ) {
    super();
  }

  override attribute(name: string): PyValue | undefined {
    return name === "start" || name === "stop" || name === "step" ? this[name] : undefined;
  }

  override describe(): string {
    return `range(${this.start}, ${this.stop}${this.step === 1 ? "" : `, ${this.step}`})`;
  }

  override *items(): Iterable<PyValue> {
    for (let index = 0, length = this.length(); index < length; index++) yield this.start + index * this.step;
  }

  override length(): number {
    return Math.max(0, Math.ceil((this.stop - this.start) / this.step));
  }
}

/** The live result of a dict's `keys()`, `values()` or `items()`. */
export class DictView extends PythonObject {
  constructor(
    readonly type: "dict_keys" | "dict_values" | "dict_items",
    readonly dict: Dict,
  ) {
    super();
  }

  override describe(repr: (value: PyValue) => string): string {
    return `${this.type}(${repr(Array.from(this.items()))})`;
  }

  override contents(): Iterable<PyValue> {
    return this.type === "dict_keys" ? this.dict.keys() : [this.dict];
  }

  override *items(): Iterable<PyValue> {
    const { size } = this.dict;
    for (const entry of this.dict) {
      yield this.type === "dict_items" ? new Tuple(entry) : entry[this.type === "dict_keys" ? 0 : 1];
      if (this.dict.size !== size) fail("a dict changed size while a loop went through it", 'add "| list" to the loop');
    }
  }

  override length(): number {
    return this.dict.size;
  }
}

/** What `map`, `select` and their like give: always true, of no length, and used up by one pass. */
export class Stream extends PythonObject {
  readonly type: string = "generator";
  /** What it draws its items from. */
  operands: readonly PyValue[] = [];
  /** True if it computes its items, and was made before any secret was met. It may yet meet one in its operands. */
  awaitsSecrets = false;
  private running = false;

  constructor(private readonly iterator: Iterator<PyValue>) {
    super();
    spend(20);
  }

  override contents(): Iterable<PyValue> {
    return this.operands;
  }

  override describe(): string {
    fail("a generator cannot be printed", 'add "| list" or "| join"');
  }

  override items(): Iterable<PyValue> {
    // With no `return`, a loop that stops early leaves the rest for the next one.
    const next = (): IteratorResult<PyValue> => {
      if (this.running) fail("a generator reads from itself");
      descend();
      this.running = true;
      const result = this.iterator.next();
      this.running = false;
      ascend();
      return result;
    };
    return { [Symbol.iterator]: () => ({ next }) };
  }
}

export class Namespace extends PythonObject {
  readonly type: string = "Namespace";

  constructor(readonly members: Dict) {
    super();
  }

  override attribute(name: string): PyValue | undefined {
    return this.members.get(name);
  }

  override attributeNames(): Iterable<string> {
    return Array.from(this.members.keys()).filter((key) => typeof key === "string");
  }

  override contents(): Iterable<PyValue> {
    return [this.members];
  }

  override describe(repr: (value: PyValue) => string): string {
    return `<Namespace ${repr(this.members)}>`;
  }
}

/** Python's name for a value's type. */
export function typeOf(value: PyValue): string {
  if (value instanceof PythonObject) return value.type;
  if (value instanceof Opaque) throw new UnknownUsed();
  if (value === null) return "None";
  if (value instanceof Float) return "float";
  if (typeof value === "object") return Array.isArray(value) ? "list" : "dict";
  if (typeof value === "string") return "str";
  return typeof value === "boolean" ? "bool" : "int";
}

/** Markup as plain text, and anything else as it is. For code that is about to look at the value. */
export function unmarked(value: PyValue): PyValue {
  if (value instanceof Opaque) throw new UnknownUsed();
  return value instanceof Markup ? value.value : value;
}

export function truthy(value: PyValue): boolean {
  if (typeof value !== "object" || value === null) return Boolean(value);
  if (Array.isArray(value)) return value.length > 0;
  if (value instanceof Map) return value.size > 0;
  if (value instanceof Float) return value.value !== 0;
  if (value instanceof Opaque) throw new UnknownUsed();
  return value instanceof Markup ? value.value !== "" : value.length?.() !== 0;
}
