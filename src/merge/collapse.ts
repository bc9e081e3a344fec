/**
 * The rules of merging. Each layer of a key is laid over the result so far:
 *
 * - A map over a map merges key by key, and a list over a list joins it (list-join.ts).
 * - Any other pair gives the later value. Where `overriding` is set, as in reclass, a change of type is an error.
 * - `replace` starts afresh, `remove` takes the key out, and nothing may follow `final`.
 * - A reference merges as its value would. Without `overriding`, one under a later scalar is never looked up.
 */
import { type Diagnostic, diagnostic } from "../diagnostics/diagnostic.js";
import {
  entriesOf,
  Interpolation,
  itemsOf,
  Marked,
  PendingList,
  PendingMap,
  Reference,
  type Unresolved,
  type UnresolvedMap,
} from "../document/unresolved.js";
import { pythonStr } from "../values/python.js";
import type { Value } from "../values/value.js";
import { ABSENT, type Absent, isIndirect, Layer, Layers, ReferencedEntry } from "./layers.js";
import { ListJoin, type ListPart } from "./list-join.js";
import type { Merger } from "./merger.js";

/** What collapsing asks of the expander. */
export interface Opener {
  /** Follows references until a map, a list or a scalar is reached, and leaves what is inside unexpanded. */
  open(value: Unresolved): Unresolved | Absent;
  expand(value: Unresolved): Value;
  isMissing(reference: Reference): boolean;
  isFailure(opened: Unresolved): boolean;
  /** Counts entries that merge through a reference, against the limit. */
  borrow(count: number, layer: Layer): void;
  report(found: Diagnostic): void;
}

export interface Outcome {
  readonly value: Unresolved | Absent;
  /** The layers that make up the value. Those before them were overridden. */
  readonly run: readonly Layer[];
  /** Each map or list that an untagged value of another type replaced, with that value. */
  readonly typeChanges: readonly (readonly [earlier: Layer, later: Layer])[];
}

type Shape = "map" | "list" | "scalar" | "null";

interface Opened {
  readonly layer: Layer;
  readonly value: Unresolved;
  /** Undefined where it was not looked up, or could not be. */
  readonly shape: Shape | undefined;
}

function shapeOf(value: Unresolved): Shape {
  if (value instanceof Map || value instanceof PendingMap) return "map";
  if (Array.isArray(value) || value instanceof PendingList || value instanceof ListJoin) return "list";
  return value === null ? "null" : "scalar";
}

function isContainer(shape: Shape | undefined): boolean {
  return shape === "map" || shape === "list";
}

export function collapse({ layers }: Layers, merger: Merger, opener: Opener): Outcome {
  const { overriding } = merger.rules;
  const typeChanges: [Layer, Layer][] = [];
  const excused: Layer[] = [];
  let run: Opened[] = [];
  let final: Layer | undefined;
  const opened = overriding === undefined ? openFromLast(layers, opener) : openAll(layers, merger, opener, excused);
  for (const next of opened) {
    const { layer, shape } = next;
    const previous = run.at(-1);
    if (final !== undefined) {
      if (overriding?.finalValues !== "ignore") opener.report(finalChanged(final, layer, "is set again"));
      continue;
    }
    if (layer.effect === "final") final = layer;
    const startsAfresh = layer.effect === "replace" || layer.effect === "remove";
    const wrapsScalar =
      !startsAfresh && shape === "list" && previous?.shape === "scalar" && overriding?.allowed["list over scalar"];
    if (wrapsScalar || (!startsAfresh && isContainer(shape) && shape === previous?.shape)) {
      run.push(next);
      continue;
    }
    if (overriding === undefined) for (const lost of run) guardFinals(lost, layer, opener);
    if (!startsAfresh && previous?.shape !== undefined && shape !== undefined) {
      const clashes = previous.shape !== "null" && (isContainer(previous.shape) || isContainer(shape));
      if (clashes && overriding !== undefined && !overriding.allowed[`${shape} over ${previous.shape}`]) {
        opener.report(typeConflict(previous, next));
      } else if (isContainer(previous.shape)) typeChanges.push([previous.layer, layer]);
    }
    run = layer.effect === "remove" ? [] : [next];
  }
  // reclass excuses a missing reference only where a scalar takes its place.
  if (isContainer(run.at(-1)?.shape)) for (const layer of excused) opener.expand(layer.value);
  return { value: combine(run, merger, opener), run: run.map(({ layer }) => layer), typeChanges };
}

function open(layer: Layer, opener: Opener): Opened | undefined {
  const value = isIndirect(layer.value) ? opener.open(layer.value) : layer.value;
  if (value === ABSENT) return undefined;
  return { layer, value, shape: opener.isFailure(value) ? undefined : shapeOf(value) };
}

/** Looks references up from the last layer down, for as long as they could still count. */
function openFromLast(layers: readonly Layer[], opener: Opener): Opened[] {
  const opened: Opened[] = [];
  let counts: boolean = true;
  for (const layer of layers.toReversed()) {
    const next: Opened | undefined =
      counts || !isIndirect(layer.value) ? open(layer, opener) : { layer, value: null, shape: undefined };
    if (next === undefined) continue;
    const merges: boolean = isContainer(next.shape) && next.shape === (opened.at(-1) ?? next).shape;
    counts &&= merges && layer.effect !== "replace" && layer.effect !== "remove";
    opened.push(next);
  }
  return opened.reverse();
}

/** Looks up every reference that is not replaced, since its type may conflict. A missing one may count as null. */
function openAll(layers: readonly Layer[], merger: Merger, opener: Opener, excused: Layer[]): Opened[] {
  const lenient = merger.rules.overriding?.missingReferences === "ignore";
  const opened: Opened[] = [];
  const replaced = layers.findLastIndex(({ effect }) => effect === "replace");
  for (const [index, layer] of layers.entries()) {
    if (index < replaced) {
      opened.push({ layer, value: null, shape: undefined });
      continue;
    }
    const excusable = lenient && layer !== layers.at(-1) && !isContainer(opened.at(-1)?.shape);
    if (excusable && layer.value instanceof Reference && opener.isMissing(layer.value)) {
      excused.push(layer);
      opened.push({ layer, value: null, shape: "null" });
      continue;
    }
    if (!lenient && layer.value instanceof Interpolation) opener.expand(layer.value);
    const next = open(layer, opener);
    if (next !== undefined) opened.push(next);
  }
  return opened;
}

function combine(run: readonly Opened[], merger: Merger, opener: Opener): Unresolved | Absent {
  const last = run.at(-1);
  if (last === undefined) return ABSENT;
  if (!isContainer(last.shape) || (run.length === 1 && !merger.observed)) return last.layer.value;
  if (last.shape === "map") return merger.mergeMaps(run.map((opened) => mapPart(opened, opener)));
  const parts = run.map((opened): ListPart => {
    const { effect, removals } = opened.layer;
    return {
      items: listPart(opened, opener),
      keepsRepeats: effect === "append" || merger.rules.lists === "append",
      removals,
    };
  });
  return new ListJoin(parts, (value) => opener.expand(value));
}

function mapPart({ layer, value }: Opened, opener: Opener): UnresolvedMap {
  const entries = entriesOf(value) ?? new Map();
  if (!isIndirect(layer.value)) return entries;
  opener.borrow(entries.size, layer);
  return new Map(Array.from(entries, ([key, entry]) => [key, new ReferencedEntry(entry, layer)]));
}

function listPart({ layer, value, shape }: Opened, opener: Opener): readonly Unresolved[] {
  if (shape !== "list") return [new ReferencedEntry(new Layers([layer]), layer)];
  if (!isIndirect(layer.value)) return itemsOf(value) ?? [];
  const items = value instanceof ListJoin ? value.finish().map((entry) => new Layers([entry])) : (itemsOf(value) ?? []);
  opener.borrow(items.length, layer);
  return items.map((item) => new ReferencedEntry(item, layer));
}

/** A map that is replaced or removed must hold no final value. */
function guardFinals({ layer, value }: Opened, by: Layer, opener: Opener): void {
  const maps = new Set(value instanceof PendingMap && !isIndirect(layer.value) ? [value] : []);
  for (const { entries } of maps) {
    for (const [key, entry] of entries) {
      const inner = entry instanceof Marked ? entry.value : entry;
      if (entry instanceof Marked && entry.effect === "final") {
        opener.report(finalChanged(new Layer(entries, key, entry), by, `is lost with "${pythonStr(by.key)}"`));
      } else if (inner instanceof PendingMap) maps.add(inner);
    }
  }
}

function finalChanged(final: Layer, later: Layer, fate: string): Diagnostic {
  const positions = [...later.positions(), ...final.positions("made final here")];
  return diagnostic("error", "final-value", `the final key "${pythonStr(final.key)}" ${fate}`, positions);
}

function typeConflict(earlier: Opened, later: Opened): Diagnostic {
  const key = pythonStr(later.layer.key);
  const article = (shape: Shape | undefined): string => (shape === "null" ? "null" : `a ${shape}`);
  const message = `"${key}" is ${article(earlier.shape)}, and ${article(later.shape)} cannot merge over it`;
  const positions = [...later.layer.positions(), ...earlier.layer.positions(`${article(earlier.shape)} here`)];
  return diagnostic("error", "type-conflict", message, positions, `write "~${key}" to replace the earlier value`);
}
