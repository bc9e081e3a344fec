import type { Position } from "../base/diagnostics/diagnostic.js";

/** What one line of a file says. `V` is the engine's values, or plain data in the library. */
export interface Statement<V> {
  /** Null for a value that no file holds. */
  readonly position: Position | null;
  /** With its references as written. */
  readonly written: V;
  readonly tag: "replace" | "append" | "remove" | "final" | null;
}

/** One reference that was followed. Its statement is the line that gave the value. */
export interface Hop<V> extends Statement<V> {
  readonly reference: string;
  /** 1 for a reference in the value itself, 2 for one in what that led to, and so on. */
  readonly depth: number;
  readonly found: "key" | "default" | "query" | "nothing";
  /** Under a query's hop, the node whose export this is. `found` is then `key`, and `reference` is the node too. */
  readonly exporter?: string;
  /** True for a key that the host's pillar has and the tree has not. The position is then the reference's. */
  readonly fromHost?: true;
}

/** A leaf; or a map or list, where it overrode something or is tagged. */
export interface Origin<V> {
  readonly key: string;
  readonly kind: "leaf" | "container" | "removed";
  readonly value: V;
  readonly setBy: Statement<V>;
  readonly hops: readonly Hop<V>[];
  /** The latest first. */
  readonly overrides: readonly Statement<V>[];
}

/** A list entry that is not in the result. */
export interface DroppedEntry<V> {
  /** The list's. */
  readonly key: string;
  readonly reason: "repeat" | "removed";
  readonly entry: Statement<V>;
  /** The entry that it repeats, or the `!remove`. */
  readonly because: Statement<V>;
}

/** A line that names a class, a state or an environment. */
export interface Naming {
  readonly position: Position | null;
  readonly written: string;
}

/** Why a class, a state or the environment is there, or no longer is. */
export interface Reason {
  readonly kind: "class" | "state" | "environment";
  readonly name: string;
  readonly present: boolean;
  /** The line that decided it, then the lines that include that line's file, back to the node. */
  readonly chain: readonly Naming[];
  /** Other lines that name it, or that it overrode. */
  readonly others: readonly Naming[];
}
