import type { Position } from "../../base/diagnostics/diagnostic.js";
import { keyIn } from "../../base/values/keys.js";
import type { Key } from "../../base/values/value.js";
import { type Container, positionOf } from "../../yaml/places.js";
import {
  type Effect,
  Marked,
  PendingBase,
  RepeatedKey,
  type Unresolved,
  type UnresolvedMap,
} from "../document/unresolved.js";
import type { KeyScope } from "./key-scope.js";

/** What one file says of one key, or one entry of its list. */
export class Layer {
  readonly value: Unresolved;
  readonly effect: Effect | undefined;
  readonly removals: readonly Unresolved[];

  constructor(
    readonly holder: Container,
    readonly key: Key,
    written: Unresolved,
  ) {
    const marked = written instanceof Marked ? written : undefined;
    this.value = marked === undefined ? written : marked.value;
    this.effect = marked?.effect;
    this.removals = marked?.removals ?? NO_REMOVALS;
  }

  /** Itself, or for an entry of a referenced map or list, the layer that holds the reference. */
  origin(): Layer {
    let layer: Layer = this;
    while (layer.value instanceof ReferencedEntry) layer = layer.value.through;
    return layer;
  }

  /** Empty for a value that no file holds. */
  positions(label?: string): Position[] {
    const { holder, key } = this.origin();
    const position = positionOf(holder, key);
    return position === undefined ? [] : [label === undefined ? position : { ...position, label }];
  }
}

const NO_REMOVALS: readonly Unresolved[] = [];

/** A key whose merge has to wait: for a reference's value, or for the expander to report on it. */
export class Layers extends PendingBase {
  readonly kind = "layers";

  constructor(
    readonly layers: readonly Layer[],
    readonly scope?: KeyScope,
  ) {
    super();
  }
}

export function layersOf(maps: readonly UnresolvedMap[], key: Key, scope?: KeyScope): Layers {
  const layers: Layer[] = [];
  for (const map of maps) {
    const own = keyIn(map, key);
    const value = map.get(own);
    if (value instanceof RepeatedKey) layers.push(...value.values.map((each) => new Layer(map, own, each)));
    else if (value !== undefined) layers.push(new Layer(map, own, value));
  }
  return new Layers(layers, scope);
}

/** A list entry has several layers where `list_keys` merged it from several. */
export function layersOfEntry(entry: Layer): Layers {
  return entry.value instanceof Layers ? entry.value : new Layers([entry]);
}

/**
 * An entry of a referenced map or list, about to merge with other layers. It stands for the entry's final value, so
 * that a tag or a `^` does not act through a reference.
 */
export class ReferencedEntry extends PendingBase {
  readonly kind = "referenced entry";

  constructor(
    readonly target: Unresolved,
    /** The layer that holds the reference. */
    readonly through: Layer,
  ) {
    super();
  }
}

/** The outcome for a key that `!remove` took out. */
export const ABSENT: unique symbol = Symbol("absent");
export type Absent = typeof ABSENT;
