import type { Definitions } from "../python/builtins.js";
import { fillDict, newDict } from "../python/container-methods.js";
import { fail, unsupported } from "../python/fuel.js";
import { asInteger } from "../python/numbers.js";
import { Callable, Namespace, PythonObject, type PyValue, Tuple } from "../python/objects.js";
import { makeRange } from "../python/sequences.js";

class Cycler extends PythonObject {
  readonly type: string = "cycler";
  private position = 0;

  constructor(private readonly entries: readonly PyValue[]) {
    super();
  }

  override attribute(name: string): PyValue | undefined {
    switch (name) {
      case "current":
        return this.entries[this.position];
      case "items":
        return new Tuple(this.entries);
      case "pos":
        return this.position;
      case "next":
        return new Callable(() => {
          const entry = this.entries[this.position] ?? null;
          this.position = (this.position + 1) % this.entries.length;
          return entry;
        });
      case "reset":
        return new Callable(() => {
          this.position = 0;
          return null;
        });
      default:
        return undefined;
    }
  }
}

/** Jinja2's global functions. They have no `self`. */
export const FUNCTIONS: Definitions<null> = {
  cycler: { variadic: (_, args) => (args.length > 0 ? new Cycler(args) : fail('"cycler" needs at least one item')) },
  dict: { variadic: (_, args, named) => fillDict(newDict(), args, named) },
  "joiner(sep?)": (_, separator = ", ") => {
    let calls = 0;
    return new Callable(() => (calls++ === 0 ? "" : separator));
  },
  lipsum: { variadic: () => unsupported('"lipsum"') },
  namespace: { variadic: (_, args, named) => new Namespace(fillDict(newDict(), args, named)) },
  "range(start, stop?, step?)": (_, start, stop?: PyValue, step: PyValue = 1) =>
    stop === undefined
      ? makeRange(0, asInteger(start), 1)
      : makeRange(asInteger(start), asInteger(stop), asInteger(step)),
};
