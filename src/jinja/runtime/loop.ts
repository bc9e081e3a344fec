import { equals } from "../python/comparison.js";
import { checkListLength, fail, unsupported } from "../python/fuel.js";
import { Callable, PythonObject, type PyValue } from "../python/objects.js";
import { absent } from "../python/undefined.js";

const ATTRIBUTES = "index index0 revindex revindex0 first last length depth depth0 previtem nextitem cycle changed";

/** The variable `loop`. It reads ahead only when asked to, since a loop's condition may depend on its body. */
export class Loop extends PythonObject {
  readonly type: string = "loop";
  private index = -1;
  private previous: PyValue | undefined;
  private current: PyValue | undefined;
  /** Items that were read ahead, the next one last. */
  private ahead: PyValue[] = [];
  private lastChanged: PyValue[] | undefined;
  private total: number | undefined;

  constructor(
    private readonly rest: Iterator<PyValue>,
    private readonly measure: () => number | undefined,
    private readonly depth: number,
    private readonly recurse: ((items: PyValue) => PyValue) | undefined,
  ) {
    super();
  }

  advance(): PyValue | undefined {
    const item = this.ahead.length > 0 ? this.ahead.pop() : this.rest.next().value;
    if (item === undefined) return undefined;
    this.previous = this.current;
    this.current = item;
    this.index++;
    return item;
  }

  override attribute(name: string): PyValue | undefined {
    switch (name) {
      case "index":
        return this.index + 1;
      case "index0":
        return this.index;
      case "revindex":
        return this.length() - this.index;
      case "revindex0":
        return this.length() - this.index - 1;
      case "first":
        return this.index === 0;
      case "last":
        return this.peek() === undefined;
      case "length":
        return this.length();
      case "depth":
        return this.depth + 1;
      case "depth0":
        return this.depth;
      case "previtem":
      case "nextitem": {
        const item = name === "previtem" ? this.previous : this.peek();
        return item === undefined ? absent(`"loop.${name}" is undefined`) : item;
      }
      case "cycle":
        return new Callable((args) =>
          args.length > 0 ? (args[this.index % args.length] ?? null) : fail('"cycle" needs items'),
        );
      case "changed":
        return new Callable((args) => {
          const before = this.lastChanged;
          this.lastChanged = [...args];
          return before === undefined || !equals(before, this.lastChanged);
        });
      default:
        return undefined;
    }
  }

  override attributeNames(): Iterable<string> {
    return ATTRIBUTES.split(" ");
  }

  override describe(): string {
    return `<LoopContext ${this.index + 1}/${this.length()}>`;
  }

  override items(): Iterable<PyValue> {
    return unsupported('looping over "loop"');
  }

  override length(): number {
    this.total ??= this.measure();
    if (this.total === undefined) {
      const items = [...this.ahead];
      for (let next = this.rest.next(); !next.done; next = this.rest.next()) checkListLength(items.push(next.value));
      this.ahead = items.reverse();
      this.total = this.index + 1 + items.length;
    }
    return this.total;
  }

  override call([items, ...extra]: readonly PyValue[]): PyValue {
    if (!this.recurse) fail('"loop" is called in a loop that is not recursive', 'add "recursive" to the for tag');
    return items === undefined || extra.length > 0 ? fail('"loop" takes one argument') : this.recurse(items);
  }

  private peek(): PyValue | undefined {
    if (this.ahead.length === 0) {
      const next = this.rest.next();
      if (!next.done) this.ahead.push(next.value);
    }
    return this.ahead.at(-1);
  }
}
