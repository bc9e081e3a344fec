import type { Position } from "../../base/diagnostics/diagnostic.js";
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
export type NodeSection = (typeof SECTIONS)[number];

/** One edit, with all the nodes that it happens to. */
export type ChangeOf<V> = Edit<V> & {
  readonly section: NodeSection;
  /** The keys and indexes that lead to the value in the pillars. */
  readonly path: readonly V[];
  /** Whether "(hidden)" stands for some of it. */
  readonly hidden: boolean;
  /** True where both sides are encrypted, so that only the ciphertext is known to differ. */
  readonly ciphertext?: true;
  readonly nodes: string[];
};

/** A secret that these nodes do not get on the old side. */
export interface NewSecret {
  /** Where the nodes have it. */
  readonly key: string;
  /** The line that holds it, or null where no file of the tree does. */
  readonly position: Position | null;
  readonly nodes: string[];
}

export interface StateName<V> {
  readonly id: V;
  /** Such as `file.managed`. */
  readonly function: string;
  readonly name: V;
}

/** A state that comes or goes, with its arguments, or else one edit to an argument. */
export type StateChangeOf<V> = Edit<V> & {
  readonly state: StateName<V>;
  /** The argument, and the keys and indexes inside it. It is empty where the whole state comes or goes. */
  readonly path: readonly V[];
  readonly hidden: boolean;
  readonly nodes: string[];
};

export interface FileChangeOf<V> {
  /** On the minion; or the `salt://` URL of a file that a state uses and does not write as it is. */
  readonly path: V;
  /** Salt leaves a file that is `removed` on the machine, and no longer manages it. */
  readonly kind: "added" | "removed" | "changed";
  /** The hunks of a unified diff, with the context of the first node. It is null unless the file is known text. */
  readonly lines: readonly string[] | null;
  readonly hidden: boolean;
  readonly nodes: string[];
}

/** A state that acts because of changes that it watches. */
export interface TriggeredOf<V> {
  readonly state: StateName<V>;
  readonly causes: readonly { readonly requisite: string; readonly state: StateName<V> }[];
  readonly nodes: string[];
}

/** What changes on the machines. The lists are empty where the settings name no `file_roots`. */
export interface MachinesOf<V> {
  readonly states: readonly StateChangeOf<V>[];
  readonly files: readonly FileChangeOf<V>[];
  readonly triggered: readonly TriggeredOf<V>[];
}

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
  readonly secrets: readonly NewSecret[];
  readonly machines: MachinesOf<V>;
  /** The errors and the new warnings of the new side, and the reasons that nodes were not compared. */
  readonly findings: readonly Finding[];
  /** What the comparison could not see. */
  readonly caveats: readonly string[];
}

export function noNodes(): Record<Fate, string[]> {
  return { changed: [], added: [], removed: [], broken: [], mended: [], notCompared: [] };
}
