import type { Position } from "../../base/diagnostics/diagnostic.js";
import type { Key } from "../../base/values/value.js";
import { entriesAlong } from "../../model/tracing.js";
import { entriesOf, type Unresolved } from "../document/unresolved.js";
import { ABSENT, type Layers, layersOfEntry } from "../merge/layers.js";
import { ListJoin } from "../merge/list-join.js";
import type { Expander } from "./expander.js";

/** Walks an observed merge, in which every key and every list entry keeps the layers that made it. */
export class Origins {
  private readonly children = new Map<Unresolved, ReadonlyMap<Key, Layers>>();

  constructor(readonly expander: Expander) {}

  /** The layers of each key, removed ones included, or of each index. Empty for a scalar. */
  childrenOf(value: Unresolved = this.expander.root): ReadonlyMap<Key, Layers> {
    let children = this.children.get(value);
    if (children === undefined) {
      children = this.readChildren(value);
      this.children.set(value, children);
    }
    return children;
  }

  private readChildren(value: Unresolved): ReadonlyMap<Key, Layers> {
    const opened = this.expander.open(value);
    if (opened instanceof ListJoin)
      return new Map(opened.finish().map((entry, index) => [index, layersOfEntry(entry)]));
    const entries = opened === ABSENT ? undefined : entriesOf(opened);
    return (entries ?? new Map()) as ReadonlyMap<Key, Layers>;
  }

  /** The line that last set a path, or the nearest key above it that exists. */
  positionsAt(segments: readonly string[]): Position[] {
    const layers = entriesAlong<Layers>(this, segments).at(-1)?.entry;
    if (layers === undefined) return [];
    const setter = this.expander.outcome(layers)?.run.at(-1) ?? layers.layers.at(-1);
    return setter?.positions() ?? [];
  }
}
