/**
 * `list_keys`. Entries that are maps with the same value in the field become the layers of one entry, in the place of
 * the first. Other entries join as in any list. With the field `name`:
 *
 *     base.yml   [{name: app, shell: sh}, {name: backup}]
 *     node.yml   [{name: app, uid: 7}, !remove {name: backup}]     [{name: app, shell: sh, uid: 7}]
 */

import { segmentKey } from "../../base/values/path.js";
import { isScalar } from "../../base/values/value.js";
import { entriesOf } from "../document/unresolved.js";
import type { KeyScope } from "./key-scope.js";
import { ABSENT, Layer, Layers } from "./layers.js";
import { ListJoin, type ListPart } from "./list-join.js";
import type { Opener } from "./opener.js";

export function joinInScope(parts: readonly ListPart[], scope: KeyScope, opener: Opener): ListJoin {
  /** What an entry or a removal is known by, in place of its whole value. */
  const names = new Map<Layer, string>();
  const layersByName = new Map<string, Layer[]>();

  const nameOf = ({ value }: Layer): string | undefined => {
    if (scope.field === undefined) return undefined;
    const opened = opener.open(value);
    const entries = opened === ABSENT ? undefined : entriesOf(opened);
    const field = entries?.get(segmentKey(entries, scope.field));
    const fingerprint = field === undefined ? undefined : opener.fingerprintOf(field);
    return fingerprint === undefined ? undefined : `named ${fingerprint}`;
  };

  const gather = (entry: Layer): Layer[] => {
    const name = nameOf(entry);
    const earlier = name === undefined ? undefined : layersByName.get(name);
    if (earlier !== undefined) {
      earlier.push(entry);
      return [];
    }
    if (isScalar(entry.value)) return [entry];
    const layers = [entry];
    const gathered = new Layer(entry.holder, entry.key, new Layers(layers, scope.ofEntries));
    if (name !== undefined) {
      layersByName.set(name, layers);
      names.set(gathered, name);
    }
    return [gathered];
  };

  const gatheredParts = parts.map((part): ListPart => {
    for (const removal of part.removals) {
      const name = nameOf(removal);
      if (name === undefined) continue;
      names.set(removal, name);
      layersByName.delete(name);
    }
    return { ...part, entries: part.entries.flatMap(gather) };
  });
  return new ListJoin(gatheredParts, (entry) => names.get(entry) ?? opener.fingerprintOf(entry.value));
}
