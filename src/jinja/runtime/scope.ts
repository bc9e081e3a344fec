import { spend } from "../python/fuel.js";
import type { PyValue } from "../python/objects.js";
import type { BlockNode } from "../syntax/ast.js";

/** The state of one rendered file, which it shares with the files that it extends. */
export interface Page {
  /** What its top level has assigned. Blocks see these, and an import takes them. */
  readonly variables: Scope;
  readonly exported: Set<string>;
  /** Each block's definitions, from the one that wins. */
  readonly blocks: Map<string, BlockNode[]>;
}

export class Scope {
  private variables: Map<string, PyValue> | undefined;

  /** A `top` scope is that of a file or a block, where the search for a local name ends. */
  constructor(
    private readonly outer: Scope | undefined,
    readonly top: boolean = false,
  ) {}

  get(name: string, local: boolean = false): PyValue | undefined {
    let hops = 0;
    for (let scope: Scope | undefined = this; scope; scope = local && scope.top ? undefined : scope.outer) {
      const value = scope.variables?.get(name);
      if (value !== undefined) return value;
      if (++hops % 8 === 0) spend(1);
    }
    return undefined;
  }

  set(name: string, value: PyValue): void {
    spend(this.variables ? 1 : 2);
    this.variables ??= new Map();
    this.variables.set(name, value);
  }

  ownNames(): Iterable<string> {
    return this.variables?.keys() ?? [];
  }

  names(): string[] {
    return [...this.ownNames(), ...(this.outer?.names() ?? [])];
  }

  /** The variables as they are now, for another file to see. */
  snapshot(): Scope {
    const copy = new Scope(undefined);
    for (const name of this.names()) copy.set(name, this.get(name) ?? null);
    return copy;
  }
}
