import { Marked, PendingList, PendingMap, PgpText, type Unresolved } from "../document/unresolved.js";
import { Layers } from "../merge/layers.js";

/** The PGP messages in merged pillars, for gpg to open side by side. One that a later file overrides is left out. */
export function pgpTextsIn(root: Unresolved): string[] {
  // The loop also visits the values that it adds.
  const values = new Set([root]);
  for (const value of values) {
    if (value instanceof PendingMap) for (const inner of value.entries.values()) values.add(inner);
    else if (value instanceof PendingList) for (const inner of value.items) values.add(inner);
    else if (value instanceof Marked) values.add(value.value);
    else if (value instanceof Layers) values.add(value.layers.at(-1)?.value ?? null);
  }
  return [...values].filter((value) => value instanceof PgpText).map(({ written }) => written);
}
