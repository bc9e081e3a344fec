import { fail } from "./fuel.js";
import type { Named, PyValue } from "./objects.js";

export type Builtin<Self> = (self: Self, args: readonly PyValue[], named: Named) => PyValue;

type Fixed<Self> = (self: Self, ...args: PyValue[]) => PyValue;

/**
 * Functions under their signatures, such as `"center(width, fill?)"`, which lists the parameters after `self`.
 * An optional one that is not given is `undefined`, so a default in the function applies.
 * `"d|default(...)"` gives two names. A `variadic` function has a bare name, and gets its arguments as they came.
 */
export type Definitions<Self> = Readonly<Record<string, Fixed<Self> | { readonly variadic: Builtin<Self> }>>;

function bind<Self>(name: string, signature: readonly string[], run: Fixed<Self>): Builtin<Self> {
  const parameters = signature.map((parameter) => parameter.replace("?", ""));
  const required = signature.filter((parameter) => !parameter.endsWith("?"));
  return (self, args, named) => {
    if (args.length > parameters.length) fail(`"${name}" takes at most ${parameters.length} arguments`);
    const bound = [...args];
    for (const [key, value] of named) {
      const index = parameters.indexOf(key);
      // With `**`, the key is a value, which a message must not hold.
      if (index < 0) fail(`"${name}" has no such parameter`, `it takes (${parameters.join(", ")}), not "${key}"`);
      if (index < args.length) fail(`"${name}" is given "${key}" twice`);
      bound[index] = value;
    }
    const missing = required.find((_, index) => bound[index] === undefined);
    return missing === undefined ? run(self, ...bound) : fail(`"${name}" needs the argument "${missing}"`);
  };
}

/** A table of functions by name. It reads its definitions on first use, to keep start-up short. */
export class Builtins<Self> {
  private table: Map<string, Builtin<Self>> | undefined;

  constructor(private readonly definitions: readonly Definitions<Self>[]) {}

  get(name: string): Builtin<Self> | undefined {
    return this.all().get(name);
  }

  has(name: string): boolean {
    return this.all().has(name);
  }

  keys(): Iterable<string> {
    return this.all().keys();
  }

  private all(): Map<string, Builtin<Self>> {
    if (this.table) return this.table;
    this.table = new Map();
    for (const [signature, entry] of this.definitions.flatMap((group) => Object.entries(group))) {
      const [names = "", ...parameters] = signature.split(/[(), ]+/).filter(Boolean);
      for (const name of names.split("|")) {
        this.table.set(name, typeof entry === "function" ? bind(name, parameters, entry) : entry.variadic);
      }
    }
    return this.table;
  }
}
