/**
 * Gathers what one minion's states read from the pillar.
 *
 * A state often hands a part of the pillar to a file template by printing it: `context: {app: {{ app | json }} }`. To
 * the SLS file that is a use of the whole, which would hide every misspelt key inside. So the printed text is traced to
 * the variable that it became, and what counts is what the file template reads from that.
 */

import type { Source } from "../base/diagnostics/source.js";
import { isGlob } from "../base/values/glob.js";
import { valueAt } from "../base/values/path.js";
import type { Key, ValueMap } from "../base/values/value.js";
import type { TrackedRead } from "../jinja/runtime/read-log.js";
import type { DataTest } from "../template/salt/matchers/target.js";
import type { WrittenTarget } from "../template/sls/targets.js";
import { indexOf, placesOf } from "../yaml/places.js";
import { missIn } from "./missing-key.js";

export class ReadCollector {
  private readonly lists: (readonly TrackedRead[])[] = [];
  private readonly bySource = new Map<Source, readonly TrackedRead[]>();
  private readonly handedOn = new Set<TrackedRead>();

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

  /** `I@app:port:80` reads `app:port`, and `I@app:*` all that `app` holds. */
  addTests(tests: readonly DataTest[], { target }: WrittenTarget, pillar: ValueMap): void {
    for (const { expression, delimiter } of tests) {
      const segments = expression.split(delimiter);
      const path = missIn(pillar, segments)?.parentPath ?? segments;
      const [value, use] = [
        valueAt(pillar, path.map(String)),
        isGlob(segments[path.length] ?? "") ? "loop" : "step",
      ] as const;
      if (path.length > 0) this.add(target.positions().map((position) => ({ path, value, position, use })));
    }
  }

  all(): TrackedRead[] {
    return this.lists.flat().map((read) => (this.handedOn.has(read) ? { ...read, use: "step" } : read));
  }
}
