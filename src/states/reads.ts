/**
 * Gathers what one minion's states read from the pillar.
 *
 * A state often hands a part of the pillar to a file template by printing it: `context: {app: {{ app | json }} }`. To
 * the SLS file that is a use of the whole, which would hide every misspelt key inside. So the printed text is traced to
 * the variable that it became, and what counts is what the file template reads from that.
 */

import type { Position } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import { type Lookup, lookupOf } from "../base/values/lookup.js";
import { valueAt } from "../base/values/path.js";
import type { Key, Value, ValueMap } from "../base/values/value.js";
import type { TrackedRead } from "../jinja/runtime/read-log.js";
import { indexOf, placesOf } from "../yaml/places.js";
import type { StateRead } from "./highstate.js";
import { missIn } from "./missing-key.js";

export class ReadCollector {
  private readonly lists: (readonly StateRead[])[] = [];
  private readonly bySource = new Map<Source, readonly TrackedRead[]>();
  private readonly handedOn = new Set<StateRead>();

  /** `data` is what an SLS file rendered to. */
  add(reads: readonly TrackedRead[], data?: ValueMap): void {
    if (reads.length === 0) return;
    this.lists.push(reads);
    const source = data && placesOf(data)?.source;
    if (source !== undefined) this.bySource.set(source, reads);
  }

  /** The paths in the pillar that were printed to make `holder`'s value for `key`. They no longer count as read whole. */
  handOn(holder: ValueMap, key: Key): (readonly Key[])[] {
    const places = placesOf(holder);
    const start = places?.offsets[2 * indexOf(holder, key) + 1];
    if (places === undefined || start === undefined) return [];
    const printed = (this.bySource.get(places.source) ?? []).filter(
      ({ printedAt = -1 }) =>
        printedAt >= 0 && printedAt <= start && /^\s*$/.test(places.source.text.slice(printedAt, start)),
    );
    for (const read of printed) this.handedOn.add(read);
    return printed.map(({ path }) => path);
  }

  /** The pillar as a target sees it. `I@app:port:80` asks for `app`, and counts as a read of `app:port`. */
  forTarget(pillar: ValueMap, target: { readonly written: string; positions(): Position[] }): Lookup {
    const lookup = lookupOf(pillar);
    const get = (key: Key): Value | undefined => {
      for (const term of target.written.split(/[\s@]/)) {
        const [first, ...rest] = term.split(":");
        const path = first === key ? (missIn(pillar, [key, ...rest])?.parentPath ?? [key, ...rest]) : [];
        const value = valueAt(pillar, path.map(String));
        if (path.length > 0) this.add(target.positions().map((position) => ({ path, value, position, use: "whole" })));
      }
      return lookup.get(key);
    };
    return { get, all: lookup.all };
  }

  all(): StateRead[] {
    return this.lists.flat().map((read) => (this.handedOn.has(read) ? { ...read, use: "step" } : read));
  }
}
