/**
 * The second phase of merging: collapsing the layers of one key. Each layer is laid over the result so far:
 *
 * - A map over a map merges key by key, and a list over a list joins it (list-join.ts), unless lists replace.
 * - Any other pair gives the later value, unless the rules refuse that change of type.
 * - `replace` starts afresh, `remove` takes the key out, and nothing may follow `final`.
 * - A reference merges as its value would. The rules say whether one that is overridden is looked up.
 * - An unknown value overrides and is overridden, and conflicts with nothing.
 *
 * The layers that still count are the "run". With `defaults: {port: 80}`:
 *
 *     layer                   run
 *     1  web: off             1
 *     2  web: ${defaults}     2        a map cannot merge with a scalar, so the run starts again
 *     3  web: {tls: true}     2, 3     the outcome is {port: 80, tls: true}
 */
import {
  entriesOf,
  Interpolation,
  isIndirect,
  isUnknown,
  itemsOf,
  PendingList,
  PendingMap,
  Reference,
  type Unresolved,
  type UnresolvedMap,
} from "../document/unresolved.js";
import { finalSetAgain, finalsLost, typeConflict } from "./conflicts.js";
import { joinInScope } from "./keyed-list.js";
import { ABSENT, type Absent, Layer, Layers, layersOfEntry, ReferencedEntry } from "./layers.js";
import { ListJoin, type ListPart } from "./list-join.js";
import type { Merger } from "./merger.js";
import type { Opener } from "./opener.js";
import type { MergeRules, Shape } from "./rules.js";

export interface Collapsed {
  readonly value: Unresolved | Absent;
  /** The layers that make up the value. Those before them were overridden. */
  readonly run: readonly Layer[];
  /** Each map or list that an untagged value of another type replaced, with that value. */
  readonly typeChanges: readonly (readonly [earlier: Layer, later: Layer])[];
}

/** A layer with its references followed. */
interface OpenedLayer {
  readonly layer: Layer;
  readonly value: Unresolved;
  /** Undefined where it was not looked up, or is unknown. */
  readonly shape: Shape | undefined;
}

export function collapse(layers: Layers, merger: Merger, opener: Opener): Collapsed {
  return new Collapse(layers, merger, opener).outcome();
}

function shapeOf(value: Unresolved): Shape | undefined {
  if (value instanceof Map || value instanceof PendingMap) return "map";
  if (Array.isArray(value) || value instanceof PendingList || value instanceof ListJoin) return "list";
  if (value === null) return "null";
  return isUnknown(value) ? undefined : "scalar";
}

function isContainer(shape: Shape | undefined): boolean {
  return shape === "map" || shape === "list";
}

function startsAfresh({ effect }: Layer): boolean {
  return effect === "replace" || effect === "remove";
}

function unopened(layer: Layer): OpenedLayer {
  return { layer, value: null, shape: undefined };
}

function layersIn(items: readonly Unresolved[]): Layer[] {
  return items.map((item, index) => new Layer(items, index, item));
}

class Collapse {
  private readonly rules: MergeRules;
  private run: OpenedLayer[] = [];
  private readonly typeChanges: [Layer, Layer][] = [];
  /** Missing references that were taken for null, in the hope that a scalar overrides them. */
  private readonly excused: Layer[] = [];

  constructor(
    private readonly key: Layers,
    private readonly merger: Merger,
    private readonly opener: Opener,
  ) {
    this.rules = merger.rules;
  }

  outcome(): Collapsed {
    const opened = this.rules.overriddenReferences === "skipped" ? this.openFromLast() : this.openAll();
    let final: Layer | undefined;
    for (const next of opened) {
      if (final === undefined) this.lay(next);
      else if (this.rules.afterFinal === "error") this.opener.report(finalSetAgain(final, next.layer));
      if (next.layer.effect === "final") final ??= next.layer;
    }
    if (isContainer(this.run.at(-1)?.shape)) for (const { value } of this.excused) this.opener.demand(value);
    return { value: this.combine(), run: this.run.map(({ layer }) => layer), typeChanges: this.typeChanges };
  }

  private lay(next: OpenedLayer): void {
    const previous = this.run.at(-1);
    if (previous !== undefined && this.mergesWith(next, previous.shape)) {
      this.run.push(next);
      return;
    }
    if (previous !== undefined) this.judgeOverride(previous, next);
    this.run = next.layer.effect === "remove" ? [] : [next];
  }

  private mergesWith({ layer, shape }: OpenedLayer, earlier: Shape | undefined): boolean {
    if (startsAfresh(layer)) return false;
    if (shape !== "list") return shape === "map" && earlier === "map";
    // A tag, or a key for its entries, asks for the inherited list even where lists replace.
    const asksToJoin = layer.effect === "append" || layer.removals.length > 0 || this.key.scope?.field !== undefined;
    if (this.rules.lists === "replace" && !asksToJoin) return false;
    return earlier === "list" || (earlier === "scalar" && this.rules.listsTakeInScalars);
  }

  /** Reports what is wrong with `later` taking the place of the run, which ends in `earlier`. */
  private judgeOverride(earlier: OpenedLayer, later: OpenedLayer): void {
    const mayStillMerge = isUnknown(later.value) && !startsAfresh(later.layer);
    if (this.rules.guardsMapsAboveFinals && !mayStillMerge) {
      // A tag does not act through a reference, so only what is written in the layer itself counts.
      for (const { layer } of this.run)
        for (const finding of finalsLost(layer.value, later.layer)) this.opener.report(finding);
    }
    const { shape: was } = earlier;
    const { shape: becomes } = later;
    if (startsAfresh(later.layer) || was === undefined || becomes === undefined || was === becomes) return;
    if (this.rules.refusedTypeChanges.includes(`${becomes} over ${was}`)) {
      this.opener.report(typeConflict(earlier.layer, was, later.layer, becomes));
    } else if (isContainer(was)) this.typeChanges.push([earlier.layer, later.layer]);
  }

  /** Undefined for an entry that was removed from the map that it is referenced in. */
  private open(layer: Layer): OpenedLayer | undefined {
    const value = isIndirect(layer.value) ? this.opener.open(layer.value) : layer.value;
    return value === ABSENT ? undefined : { layer, value, shape: shapeOf(value) };
  }

  /** Looks references up from the last layer down, for as long as they could still count. */
  private openFromLast(): OpenedLayer[] {
    const opened: OpenedLayer[] = [];
    let couldCount: boolean = true;
    for (const layer of [...this.key.layers].reverse()) {
      const next: OpenedLayer | undefined = couldCount || !isIndirect(layer.value) ? this.open(layer) : unopened(layer);
      if (next === undefined) continue;
      const later: OpenedLayer = opened.at(-1) ?? next;
      couldCount &&= next.shape === later.shape && this.mergesWith(next, next.shape);
      opened.push(next);
    }
    return opened.reverse();
  }

  /** Looks up every reference that is not replaced, since its type may conflict. */
  private openAll(): OpenedLayer[] {
    const { layers } = this.key;
    const mayBeMissing = this.rules.overriddenReferences === "may be missing";
    const lastReplacing = layers.findLastIndex(({ effect }) => effect === "replace");
    const opened: OpenedLayer[] = [];
    for (const [index, layer] of layers.entries()) {
      if (index < lastReplacing) {
        opened.push(unopened(layer));
        continue;
      }
      const isExcusable = mayBeMissing && index < layers.length - 1 && !isContainer(opened.at(-1)?.shape);
      if (isExcusable && layer.value instanceof Reference && this.opener.isMissing(layer.value)) {
        this.excused.push(layer);
        opened.push({ layer, value: null, shape: "null" });
        continue;
      }
      if (!mayBeMissing && layer.value instanceof Interpolation) this.opener.demand(layer.value);
      const next = this.open(layer);
      if (next !== undefined) opened.push(next);
    }
    return opened;
  }

  private combine(): Unresolved | Absent {
    const { run, merger, opener } = this;
    const { scope } = this.key;
    const last = run.at(-1);
    if (last === undefined) return ABSENT;
    const standsAlone = run.length === 1 && !merger.observed && scope === undefined;
    if (standsAlone || !isContainer(last.shape)) return last.layer.value;
    if (last.shape === "map") {
      const maps = run.map((opened) => this.entriesOf(opened));
      return merger.mergeMaps(maps, scope);
    }
    const parts = run.map((opened) => this.listPart(opened));
    if (scope !== undefined) return joinInScope(parts, scope, opener);
    return new ListJoin(parts, ({ value }) => opener.fingerprintOf(value));
  }

  private entriesOf({ layer, value }: OpenedLayer): UnresolvedMap {
    const entries = entriesOf(value) ?? new Map();
    if (!isIndirect(layer.value)) return entries;
    this.opener.countReferenced(entries.size, layer);
    return new Map(Array.from(entries, ([key, entry]) => [key, new ReferencedEntry(entry, layer)]));
  }

  private listPart(opened: OpenedLayer): ListPart {
    const { effect, removals } = opened.layer;
    return {
      entries: layersIn(this.itemsOf(opened)),
      removals: layersIn(removals),
      keepsRepeats: effect === "append" || this.rules.lists === "append",
    };
  }

  private itemsOf({ layer, value, shape }: OpenedLayer): readonly Unresolved[] {
    if (shape !== "list") return [new ReferencedEntry(new Layers([layer]), layer)];
    if (!isIndirect(layer.value)) return itemsOf(value) ?? [];
    const items = value instanceof ListJoin ? value.finish().map(layersOfEntry) : (itemsOf(value) ?? []);
    this.opener.countReferenced(items.length, layer);
    return items.map((item) => new ReferencedEntry(item, layer));
  }
}
