import type { NameNode } from "./ast.js";

interface NameFrame {
  readonly outer: NameFrame | undefined;
  /** Each name that the frame mentions, and whether its first mention is a sure assignment. */
  readonly names: Map<string, boolean>;
  conditions: number;
}

const IMPLICIT = ["loop", "caller", "varargs", "kwargs"];

/**
 * Jinja2 settles which names are a scope's own when it compiles: one that a scope assigns before it reads is
 * undefined until then, even for an inner scope, and even if a global has that name. This follows the parser to do the same.
 */
export class Frames {
  private frame: NameFrame = { outer: undefined, names: new Map(), conditions: 0 };
  private readonly reads: [NameNode, NameFrame][] = [];
  private readonly implicit: { readonly name: string; readonly read: boolean }[] = [];

  read(name: string, at: number): NameNode {
    const node: NameNode = { kind: "name", at, name, local: false };
    this.mention(name, true);
    this.reads.push([node, this.frame]);
    return node;
  }

  assign(name: string): void {
    this.mention(name, false);
  }

  /** Parses a scope. A `detached` one, which is a block, does not see those around it. */
  scope<Result>(parse: () => Result, detached: boolean = false): Result {
    const { frame } = this;
    this.frame = { outer: detached ? undefined : frame, names: new Map(), conditions: 0 };
    const result = parse();
    this.frame = frame;
    return result;
  }

  conditional<Result>(parse: () => Result): Result {
    this.frame.conditions++;
    const result = parse();
    this.frame.conditions--;
    return result;
  }

  /** Parses a body, and says which of `loop`, `caller`, `varargs` and `kwargs` it reads before it assigns them. */
  watching<Result>(parse: () => Result): [Result, string[]] {
    const start = this.implicit.length;
    const result = parse();
    const seen = this.implicit.splice(start);
    const firsts = IMPLICIT.flatMap((name) => seen.find((mention) => mention.name === name) ?? []);
    this.implicit.push(...firsts);
    return [result, firsts.filter(({ read }) => read).map(({ name }) => name)];
  }

  finish(): void {
    for (const [node, innermost] of this.reads) {
      for (let frame: NameFrame | undefined = innermost; frame; frame = frame.outer) {
        node.local = frame.names.get(node.name) ?? node.local;
      }
    }
  }

  private mention(name: string, read: boolean): void {
    if (!this.frame.names.has(name)) this.frame.names.set(name, !read && this.frame.conditions === 0);
    if (IMPLICIT.includes(name)) this.implicit.push({ name, read });
  }
}
