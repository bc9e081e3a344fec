import { isScalar, type Value } from "../base/values/value.js";
import type { Collection } from "./history.js";

/** The collections that YAML aliases put in more than one place, with all that is inside them. */
function sharedIn(root: Value): Set<Collection> {
  const seen = new Set<Collection>();
  const shared = new Set<Collection>();
  const visit = (value: Value): void => {
    if (isScalar(value) || shared.has(value)) return;
    (seen.has(value) ? shared : seen).add(value);
    for (const child of value.values()) visit(child);
  };
  visit(root);
  return shared;
}

/** The shared collections of a file, and those that hold one. See merge.ts for why they matter. */
export function linkedByAliases(root: Value): ReadonlySet<Collection> {
  const linked = sharedIn(root);
  const link = (value: Value): boolean => {
    if (isScalar(value)) return false;
    if (linked.has(value)) return true;
    for (const child of value.values()) if (link(child)) linked.add(value);
    return linked.has(value);
  };
  if (linked.size > 0) link(root);
  return linked;
}
