/** References do not expand in keys, so `${user}: x` gives a key with a dollar sign in it. */

import { type Diagnostic, diagnostic } from "../../base/diagnostics/diagnostic.js";
import { isMap, isScalar, type Key, type Value } from "../../base/values/value.js";
import type { Document } from "../document/document.js";
import { isUnknown, type Reference } from "../document/unresolved.js";
import type { Expander } from "../expand/expander.js";
import { Missing } from "../expand/locate.js";

function keysWithin(root: Value): Set<Key> {
  const keys = new Set<Key>();
  // The loop also visits the values that it adds.
  const values = new Set([root]);
  for (const value of values) {
    if (isScalar(value)) continue;
    if (isMap(value)) for (const key of value.keys()) keys.add(key);
    for (const inner of value.values()) if (!isScalar(inner)) values.add(inner);
  }
  return keys;
}

/** Keys such as nginx's `${host}${uri}` are common, so only a path that exists, or nearly does, shows a slip. */
function wasMeantToExpand(reference: Reference, expander: Expander): boolean {
  const target = expander.find(reference);
  if (!(target instanceof Missing)) return target !== undefined && !isUnknown(target);
  return !expander.isForeign(reference, target) && (target.reached > 0 || target.nearPath() !== undefined);
}

/** A warning for each such key that `result` still holds. One that a later file took away harms nobody. */
export function keyFaults(documents: readonly Document[], result: Value, expander: Expander): Diagnostic[] {
  const references = documents.flatMap(({ keyReferences = [] }) => keyReferences);
  if (references.length === 0) return [];
  const keys = keysWithin(result);
  const help = "move the name into a value, or build the key with a template; if it is text, tag the map !unsafe";
  return references
    .filter((reference) => keys.has(reference.scalar.text) && wasMeantToExpand(reference, expander))
    .map((reference) => {
      const message = `a key holds "${reference.shown}", and references do not expand in keys`;
      return diagnostic("warning", "reference-in-key", message, [reference.position()], help);
    });
}
