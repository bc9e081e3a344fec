import { Expression, Interpolation, Query, Reference, type Unresolved } from "../document/unresolved.js";
import { ABSENT, type Layer, Layers, ReferencedEntry } from "../merge/layers.js";
import { ListJoin } from "../merge/list-join.js";
import { joinPath } from "../values/path.js";
import { isList, isScalar, type Key, type Value } from "../values/value.js";
import { positionOf } from "../yaml/places.js";
import type { Expander } from "./expander.js";
import type { DroppedEntry, Hop, Origin, Statement } from "./explanation.js";
import { Missing } from "./locate.js";
import type { Origins } from "./origins.js";

/** A reference still to follow. `target` is known already for an entry of a referenced map or list. */
interface Lead {
  readonly expression: Reference | Query;
  readonly depth: number;
  readonly target?: Unresolved;
}

function asWritten(layer: Layer): Layer {
  let written = layer;
  while (written.value instanceof ReferencedEntry) written = written.value.through;
  return written;
}

function leadsIn(value: Unresolved, depth: number): Lead[] {
  const parts = value instanceof Interpolation ? value.parts : [value];
  return parts.flatMap((expression) =>
    expression instanceof Reference || expression instanceof Query ? [{ expression, depth }] : [],
  );
}

/** Reads where values came from off the observed merge. It decides nothing itself. */
export class Tracer {
  readonly origins: Origin<Value>[] = [];
  readonly dropped: DroppedEntry<Value>[] = [];
  private readonly expander: Expander;

  constructor(
    private readonly observed: Origins,
    /** Gives a value with its references as written. */
    private readonly literal: Expander,
  ) {
    this.expander = observed.expander;
  }

  /** Records all that is under a path, then the keys that lead to it. With no segments, every key. */
  tracePath(segments: readonly string[]): void {
    if (segments.length === 0) {
      for (const [name, layers] of this.observed.childrenOf(this.expander.root)) this.traceAll([name], layers);
      return;
    }
    const steps = this.observed.along(segments);
    if (steps.length < segments.length) return;
    const keys = steps.map(({ key }) => key);
    for (const [index, { layers }] of [...steps.entries()].reverse()) {
      if (index === steps.length - 1) this.traceAll(keys, layers);
      else this.traceOne(keys.slice(0, index + 1), layers);
    }
  }

  /** Records a key, and everything under it. */
  private traceAll(path: readonly Key[], layers: Layers): void {
    this.traceOne(path, layers);
    for (const [key, child] of this.observed.childrenOf(layers)) this.traceAll([...path, key], child);
    const opened = this.expander.open(layers);
    for (const { entry, reason, because } of opened instanceof ListJoin ? opened.dropped : []) {
      this.dropped.push({
        key: joinPath(path),
        reason,
        entry: this.statement(entry),
        because: this.statement(because),
      });
    }
  }

  private traceOne(path: readonly Key[], layers: Layers): void {
    const run = this.expander.outcome(layers)?.run ?? [];
    const value = this.expander.expand(layers);
    const isLeaf = isScalar(value) || (isList(value) ? value.length : value.size) === 0;
    const kind = this.expander.open(layers) === ABSENT ? "removed" : isLeaf ? "leaf" : "container";
    // In a merged map or list, it is the first of the run that did the overriding.
    const winner = (kind === "container" ? run[0] : run.at(-1)) ?? layers.layers.at(-1);
    if (winner === undefined) return;
    const overridden = layers.layers.slice(0, layers.layers.indexOf(run[0] ?? winner));
    if (kind === "container" && overridden.length === 0 && winner.effect === undefined) return;
    this.origins.push({
      key: joinPath(path),
      kind,
      value,
      setBy: this.statement(winner),
      hops: kind === "container" ? [] : this.hops(winner),
      overrides: overridden.map((layer) => this.statement(layer)).reverse(),
    });
  }

  private statement(layer: Layer): Statement<Value> {
    const { holder, key, value, effect } = asWritten(layer);
    const onItsLine = isScalar(value) ? "value" : "key";
    const position = value instanceof Expression ? value.site.position() : positionOf(holder, key, onItsLine);
    return { position: position ?? null, written: this.literal.expand(value), tag: effect ?? null };
  }

  private leadsOf(layer: Layer, depth: number): Lead[] {
    const leads = leadsIn(asWritten(layer).value, depth);
    const { value } = layer;
    return value instanceof ReferencedEntry ? leads.map((lead) => ({ ...lead, target: value.target })) : leads;
  }

  /** Depth first, on a stack of its own since chains can be long, and each line once. */
  private hops(layer: Layer): Hop<Value>[] {
    const hops: Hop<Value>[] = [];
    const seen = new Set<Layer>();
    const leads = this.leadsOf(layer, 1).reverse();
    for (let lead = leads.pop(); lead !== undefined; lead = leads.pop()) {
      const { expression, depth } = lead;
      const hop = { reference: expression.written, depth };
      const found = expression instanceof Reference ? this.expander.find(expression) : undefined;
      const target = lead.target ?? found;
      const source = target instanceof Layers ? this.expander.outcome(target)?.run.at(-1) : undefined;
      let next: Lead[] = [];
      if (source !== undefined) {
        if (seen.has(source)) continue;
        seen.add(source);
        hops.push({ ...hop, found: "key", ...this.statement(source) });
        next = this.leadsOf(source, depth + 1);
      } else {
        const fallback = expression instanceof Reference ? expression.fallback : undefined;
        const missed = found === undefined || found instanceof Missing;
        const kind =
          expression instanceof Query ? "query" : !missed ? "key" : fallback === undefined ? "nothing" : "default";
        const written =
          kind === "default" ? this.literal.expand(fallback ?? null) : this.expander.expand(lead.target ?? expression);
        hops.push({ ...hop, found: kind, position: expression.position(), written, tag: null });
        if (kind === "default") next = leadsIn(fallback ?? null, depth + 1);
      }
      const inPath = expression instanceof Reference ? expression.path.flatMap((part) => leadsIn(part, depth + 1)) : [];
      for (const further of [...inPath, ...next].reverse()) leads.push(further);
    }
    return hops;
  }
}
