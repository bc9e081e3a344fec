import type { Finding } from "../tally.js";

/** What happened to one value. `V` is the engine's values, or plain data in the library. */
export type Edit<V> =
  | { readonly kind: "added"; readonly after: V }
  | { readonly kind: "removed"; readonly before: V }
  | { readonly kind: "changed"; readonly before: V; readonly after: V }
  | { readonly kind: "entries"; readonly gained: readonly V[]; readonly lost: readonly V[] }
  /** The entries that are in both lists, from the first to the last that moved. */
  | { readonly kind: "reordered"; readonly before: V; readonly after: V };

export const SECTIONS = ["environment", "classes", "states", "pillars"] as const;
export type Section = (typeof SECTIONS)[number];

/** One edit, with all the nodes that it happens to. */
export type ChangeOf<V> = Edit<V> & {
  readonly section: Section;
  /** The keys and indexes that lead to the value in the pillars. */
  readonly path: readonly V[];
  /** Whether "(hidden)" stands for some of it. */
  readonly hidden: boolean;
  /** True where both sides are encrypted, so that only the ciphertext is known to differ. */
  readonly ciphertext?: true;
  readonly nodes: string[];
};

/**
 * `notCompared` is for a node that may read a file which changed, and that is partly unknown on a side, or broken on
 * both. One that surely reads no such file is unchanged, whatever state it is in.
 */
export type Fate = "changed" | "added" | "removed" | "broken" | "mended" | "notCompared";

export interface DifferenceOf<V> {
  readonly old: string;
  readonly new: string;
  /** Every node is in exactly one of these, or among the `unchanged`. */
  readonly nodes: Readonly<Record<Fate, string[]>>;
  readonly unchanged: number;
  /** A node that is not compared is among these too, for what is known of it. */
  readonly changes: readonly ChangeOf<V>[];
  /** The errors and the new warnings of the new side, and the reasons that nodes were not compared. */
  readonly findings: readonly Finding[];
  /** What the comparison could not see. */
  readonly caveats: readonly string[];
}
