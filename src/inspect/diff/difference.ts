import type { Finding } from "../tally.js";

/** Which values to hide. The first is the default. */
export const HIDINGS = ["secrets", "all", "none"] as const;
export type Hiding = (typeof HIDINGS)[number];

/** What happened to one value. `V` is the engine's values, or plain data in the library. */
export type Edit<V> =
  | { readonly kind: "added"; readonly after: V }
  | { readonly kind: "removed"; readonly before: V }
  | { readonly kind: "changed"; readonly before: V; readonly after: V }
  | { readonly kind: "entries"; readonly gained: readonly V[]; readonly lost: readonly V[] }
  /** The entries that are in both lists, from the first to the last that moved. */
  | { readonly kind: "reordered"; readonly before: V; readonly after: V };

export type Section = "environment" | "classes" | "states" | "pillars";

/** One edit, with all the nodes that it happens to. */
export type ChangeOf<V> = Edit<V> & {
  readonly section: Section;
  /** The keys and indexes that lead to the value in the pillars. */
  readonly path: readonly V[];
  /** Whether "(hidden)" stands for some of it. */
  readonly hidden: boolean;
  readonly nodes: string[];
};

export interface DifferenceOf<V> {
  readonly old: string;
  readonly new: string;
  /** Every node is in exactly one of these, or among the `unchanged`. */
  readonly nodes: Readonly<Record<Fate, string[]>>;
  readonly unchanged: number;
  readonly changes: readonly ChangeOf<V>[];
  /** The errors of the nodes that are broken on the new side, and the warnings that are new there. */
  readonly findings: readonly Finding[];
  /** What the comparison could not see. */
  readonly caveats: readonly string[];
}

export type Fate = "changed" | "added" | "removed" | "broken" | "mended" | "stillBroken";
