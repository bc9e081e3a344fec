import type { Position } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { endOf, rangeAt } from "../../yaml/places.js";

/**
 * What a scalar is to its readers. A `name` is that of a class, a state or an environment. A `secret` is tagged as one,
 * and `decrypted` text came out of a SOPS file, or from a template that printed a secret.
 */
export type Role = "value" | "name" | "secret" | "decrypted";

/** One scalar in a file. The references written in it share it, which is how one knows its own key. */
export class WrittenScalar {
  /** Whether reports must hide the scalar, and so whatever its references give. */
  readonly isSecret: boolean;
  /** From the index of each `$` in the text to its offset in the source. */
  private dollars: ReadonlyMap<number, number> | undefined;

  constructor(
    readonly source: Source,
    private readonly offset: number,
    /** The scalar's value, with YAML's quotes, escapes and indentation gone. */
    readonly text: string,
    readonly role: Role = "value",
  ) {
    this.isSecret = role === "secret" || role === "decrypted";
  }

  /** How to write `text` here so that its `$` means nothing. Between double quotes, YAML takes one backslash itself. */
  escaped(text: string): string {
    return `${this.source.text[this.offset] === '"' ? "\\\\" : "\\"}${text}`;
  }

  position(): Position {
    return rangeAt(this.source, this.offset);
  }

  /** The range of `written`, which starts with a `$`. `index` tells it from its twins in the scalar. */
  positionOf(written: string, index: number = this.text.indexOf(written)): Position {
    this.dollars ??= this.pairDollars();
    const start = this.dollars.get(this.text.startsWith(written, index) ? index : this.text.indexOf(written));
    if (start === undefined) return this.position();
    const isVerbatim = this.source.text.startsWith(written, start);
    return this.source.position(start, isVerbatim ? start + written.length : endOf(this.source, this.offset));
  }

  /** YAML leaves every `$` in place. They are paired from the end, since a block's header may hold a comment. */
  private pairDollars(): Map<number, number> {
    const end = endOf(this.source, this.offset) ?? this.offset + this.text.length;
    const offsets = dollarsIn(this.source.text.slice(this.offset, end));
    const pairs = new Map<number, number>();
    for (const index of dollarsIn(this.text).reverse()) {
      const offset = offsets.pop();
      if (offset !== undefined) pairs.set(index, this.offset + offset);
    }
    return pairs;
  }
}

function dollarsIn(text: string): number[] {
  return Array.from(text.matchAll(/\$/g), ({ index }) => index);
}
