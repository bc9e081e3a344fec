import { Pending, type Unresolved } from "../document/unresolved.js";
import { fingerprint } from "../values/equality.js";
import type { Value } from "../values/value.js";
import { Layer } from "./layers.js";

export interface ListPart {
  readonly items: readonly Unresolved[];
  readonly keepsRepeats: boolean;
  readonly removals: readonly Unresolved[];
}

export interface Dropped {
  readonly entry: Layer;
  readonly reason: "repeat" | "removed";
  /** The inherited entry that it repeats, or the `!remove` that took it out. */
  readonly because: Layer;
}

/**
 * Joins lists, comparing entries by their expanded values. It goes only as far as it is asked, because a later entry
 * may refer to an inherited one.
 */
export class ListJoin extends Pending {
  kept: Layer[] = [];
  readonly dropped: Dropped[] = [];
  private part = 0;
  /** -1 until the part's removals have acted. */
  private index = -1;
  private inheritedCount = 0;
  private readonly inherited = new Map<string, Layer>();
  private printed = 0;
  private readonly lastRemovingPart: number;

  constructor(
    private readonly parts: readonly ListPart[],
    private readonly expand: (value: Unresolved) => Value,
  ) {
    super();
    this.lastRemovingPart = parts.findLastIndex((part, index) => index > 0 && part.removals.length > 0);
  }

  entryAt(index: number): Layer | undefined {
    while (this.part < this.parts.length && (index >= this.kept.length || this.removalsAhead())) this.step();
    return this.kept[index];
  }

  finish(): readonly Layer[] {
    this.entryAt(Number.POSITIVE_INFINITY);
    return this.kept;
  }

  private removalsAhead(): boolean {
    return this.part < this.lastRemovingPart || (this.part === this.lastRemovingPart && this.index < 0);
  }

  /** Expanding an entry can come back here, so a step first expands, and acts only if nothing has moved meanwhile. */
  private step(): void {
    const { part, index } = this;
    const { items = [], keepsRepeats = true, removals = [] } = this.parts[part] ?? {};
    const moved = (): boolean => this.part !== part || this.index !== index;
    if (index < 0) {
      const doomed = this.doomedBy(removals);
      if (moved()) return;
      this.remove(doomed);
      this.inheritedCount = this.kept.length;
    } else if (index < items.length) {
      const entry = new Layer(items, index, items[index] ?? null);
      const twin = keepsRepeats || this.inheritedCount === 0 ? undefined : this.inheritedTwin(entry, moved);
      if (moved()) return;
      if (twin === undefined) this.kept.push(entry);
      else this.dropped.push({ entry, reason: "repeat", because: twin });
    } else {
      this.part++;
      this.index = -1;
      return;
    }
    this.index++;
  }

  private print(entry: Layer): string {
    return fingerprint(this.expand(entry.value));
  }

  private inheritedTwin(entry: Layer, moved: () => boolean): Layer | undefined {
    for (; this.printed < this.inheritedCount; this.printed++) {
      const earlier = this.kept[this.printed] ?? entry;
      const print = this.print(earlier);
      if (moved()) return undefined;
      if (!this.inherited.has(print)) this.inherited.set(print, earlier);
    }
    return this.inherited.get(this.print(entry));
  }

  private doomedBy(removals: readonly Unresolved[]): Map<Layer, Layer> {
    const doomed = new Map<Layer, Layer>();
    if (removals.length === 0 || this.kept.length === 0) return doomed;
    const tags = removals.map((removal, index) => new Layer(removals, index, removal));
    const byPrint = new Map(tags.map((tag) => [this.print(tag), tag]));
    for (const entry of this.kept) {
      const tag = byPrint.get(this.print(entry));
      if (tag !== undefined) doomed.set(entry, tag);
    }
    return doomed;
  }

  private remove(doomed: ReadonlyMap<Layer, Layer>): void {
    if (doomed.size === 0) return;
    for (const [entry, because] of doomed) this.dropped.push({ entry, reason: "removed", because });
    this.kept = this.kept.filter((entry) => !doomed.has(entry));
    this.inherited.clear();
    this.printed = 0;
  }
}
