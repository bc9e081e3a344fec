import type { Key } from "../base/values/value.js";
import type { TopEntry, TopFile } from "./top-file.js";

/** The targets of all top files together. */
export interface Top {
  /** Each environment's targets, in the order in which they are applied. */
  readonly entries: ReadonlyMap<string, readonly TopEntry[]>;
  /** Each environment's names that may be missing. As in Salt, `ignore_missing` holds for a name wherever it is used, whoever its target matches. */
  readonly optional: ReadonlyMap<string, ReadonlySet<string>>;
  /** Each target that a later top file gives again, and so takes the place of. */
  readonly replaced: readonly (readonly [lost: TopEntry, kept: TopEntry])[];
}

/** It follows Salt's `merge_tops`. */
function mergeTops(files: readonly TopFile[]): Top {
  const targets = new Map<string, Map<Key, TopEntry>>();
  const optional = new Map<string, Set<string>>();
  const replaced: [TopEntry, TopEntry][] = [];
  for (const entry of files.flatMap(({ entries }) => entries)) {
    const environment = entry.environment.written;
    const known = targets.get(environment) ?? new Map<Key, TopEntry>();
    const lost = known.get(entry.expression);
    if (lost !== undefined) replaced.push([lost, entry]);
    targets.set(environment, known.set(entry.expression, entry));
    const names = optional.get(environment) ?? new Set<string>();
    for (const { written } of entry.ignoresMissing ? entry.names : []) names.add(written);
    optional.set(environment, names);
  }
  const inOrder = (known: Map<Key, TopEntry>): TopEntry[] =>
    [...known.values()].sort((one, other) => one.order - other.order);
  return { entries: new Map(Array.from(targets, ([name, known]) => [name, inOrder(known)])), optional, replaced };
}

/** Most tops are the same for every minion, so the last merge is kept for as long as its first file lives. */
export class TopMerger {
  private readonly last = new WeakMap<TopFile, { readonly files: readonly TopFile[]; readonly top: Top }>();

  merge(files: readonly TopFile[]): Top {
    const [first] = files;
    const known = first && this.last.get(first);
    if (known?.files.length === files.length && known.files.every((file, index) => file === files[index]))
      return known.top;
    const top = mergeTops(files);
    if (first !== undefined) this.last.set(first, { files, top });
    return top;
  }
}
