/**
 * Joining lists. Each file's list is one part, and the parts act in order:
 *
 * 1. The part's `!remove` entries take out the equal entries that are there so far.
 * 2. Its own entries are added, less those equal to an inherited one, unless the part keeps repeats.
 *    Repeats within one part always stay.
 *
 * Entries are equal when their expanded values are. With `ssh: 22`:
 *
 *     base.yml   [22, 23]                         22, 23
 *     web.yml    [!remove 23, "${ssh}", 80, 80]   22, 80, 80     `${ssh}` is dropped as a repeat of 22
 *
 * A later entry may refer to an inherited one, as `${ports:0}` does. So the join goes only as far as it is asked, and
 * may be asked again while it is expanding an entry.
 */
import { PendingBase } from "../document/unresolved.js";
import type { Layer } from "./layers.js";

export interface ListPart {
  readonly entries: readonly Layer[];
  readonly removals: readonly Layer[];
  readonly keepsRepeats: boolean;
}

export interface Dropped {
  readonly entry: Layer;
  readonly reason: "repeat" | "removed";
  /** The inherited entry that it repeats, or the `!remove` that took it out. */
  readonly because: Layer;
}

/** Text that two entries share exactly when they are equal. Undefined for one that is equal to nothing. */
export type Fingerprinter = (entry: Layer) => string | undefined;

/** Where the join stands. It is replaced at each step, so that a step can tell whether another has come between. */
interface JoinCursor {
  readonly part: number;
  /** Undefined until the part's removals have acted. */
  readonly entry: number | undefined;
}

export class ListJoin extends PendingBase {
  readonly kind = "list join";
  readonly dropped: Dropped[] = [];
  private kept: Layer[] = [];
  private cursor: JoinCursor = { part: 0, entry: undefined };
  /** How many of the kept entries come from earlier parts. */
  private inheritedCount = 0;
  /** The first `indexedCount` of those, by their fingerprints. */
  private readonly inherited = new Map<string, Layer>();
  private indexedCount = 0;
  private readonly lastRemovingPart: number;

  constructor(
    readonly parts: readonly ListPart[],
    private readonly fingerprintOf: Fingerprinter,
  ) {
    super();
    this.lastRemovingPart = parts.findLastIndex((part, index) => index > 0 && part.removals.length > 0);
  }

  entryAt(index: number): Layer | undefined {
    for (;;) {
      const part = this.parts[this.cursor.part];
      const isSettled = index < this.kept.length && !this.hasRemovalsAhead();
      if (part === undefined || isSettled) return this.kept[index];
      this.step(part);
    }
  }

  finish(): readonly Layer[] {
    this.entryAt(Number.POSITIVE_INFINITY);
    return this.kept;
  }

  private hasRemovalsAhead(): boolean {
    const { part, entry } = this.cursor;
    return part < this.lastRemovingPart || (part === this.lastRemovingPart && entry === undefined);
  }

  /** Expanding an entry can come back here, so a step first expands, and acts only if the cursor has not moved. */
  private step({ entries, removals, keepsRepeats }: ListPart): void {
    const { cursor } = this;
    if (cursor.entry === undefined) {
      const doomed = this.doomedBy(removals);
      if (this.cursor !== cursor) return;
      this.remove(doomed);
      this.inheritedCount = this.kept.length;
      this.cursor = { part: cursor.part, entry: 0 };
      return;
    }
    const entry = entries[cursor.entry];
    if (entry === undefined) {
      this.cursor = { part: cursor.part + 1, entry: undefined };
      return;
    }
    const twin = keepsRepeats || this.inheritedCount === 0 ? undefined : this.inheritedTwin(entry);
    if (this.cursor !== cursor) return;
    if (twin === undefined) this.kept.push(entry);
    else this.dropped.push({ entry, reason: "repeat", because: twin });
    this.cursor = { part: cursor.part, entry: cursor.entry + 1 };
  }

  private inheritedTwin(entry: Layer): Layer | undefined {
    const { cursor } = this;
    for (; this.indexedCount < this.inheritedCount; this.indexedCount++) {
      const earlier = this.kept[this.indexedCount] as Layer;
      const fingerprint = this.fingerprintOf(earlier);
      if (this.cursor !== cursor) return undefined;
      if (fingerprint !== undefined && !this.inherited.has(fingerprint)) this.inherited.set(fingerprint, earlier);
    }
    const fingerprint = this.fingerprintOf(entry);
    return fingerprint === undefined ? undefined : this.inherited.get(fingerprint);
  }

  /** Each entry that is to go, with the `!remove` that says so. */
  private doomedBy(removals: readonly Layer[]): Map<Layer, Layer> {
    const doomed = new Map<Layer, Layer>();
    if (removals.length === 0 || this.kept.length === 0) return doomed;
    const byFingerprint = new Map(removals.map((removal) => [this.fingerprintOf(removal), removal]));
    byFingerprint.delete(undefined);
    for (const entry of this.kept) {
      const removal = byFingerprint.get(this.fingerprintOf(entry));
      if (removal !== undefined) doomed.set(entry, removal);
    }
    return doomed;
  }

  private remove(doomed: ReadonlyMap<Layer, Layer>): void {
    if (doomed.size === 0) return;
    for (const [entry, because] of doomed) this.dropped.push({ entry, reason: "removed", because });
    this.kept = this.kept.filter((entry) => !doomed.has(entry));
    this.inherited.clear();
    this.indexedCount = 0;
  }
}
