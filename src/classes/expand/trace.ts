import type { SecretKeys } from "../../base/values/opacity.js";
import { joinPath } from "../../base/values/path.js";
import { isScalar, type Key, revealed, type Value } from "../../base/values/value.js";
import type { Trace } from "../../model/resolution.js";
import type { DroppedEntry, Hop, Origin, Statement } from "../../model/trace.js";
import { type EntryHistory, traceOf, type WatchedMerge } from "../../model/tracing.js";
import { positionOf } from "../../yaml/places.js";
import { Interpolation, isExpression, PgpText, Query, Reference, type Unresolved } from "../document/unresolved.js";
import { ABSENT, type Layer, Layers, ReferencedEntry } from "../merge/layers.js";
import { ListJoin } from "../merge/list-join.js";
import type { Expander } from "./expander.js";
import { Missing } from "./locate.js";
import type { Origins } from "./origins.js";
import type { Contribution } from "./queries.js";

/** A reference still to follow. `target` is known already for an entry of a referenced map or list. */
interface NextHop {
  readonly expression: Reference | Query;
  readonly depth: number;
  readonly target?: Unresolved;
  /** For a part of a query's answer, the node that it comes from. */
  readonly exporter?: string | undefined;
}

export interface TraceTools {
  /** Gives a value with its references as written. */
  readonly asWritten: Expander;
  readonly secretKeys: SecretKeys;
  contributions(query: Query): readonly Contribution[];
}

/** A query's answer is a map by node, or a list of nodes. So the entry right under the query names the node. */
function exporterOf(layer: Layer, expression: Reference | Query): string | undefined {
  if (!(expression instanceof Query)) return undefined;
  let entry = layer;
  while (entry.value instanceof ReferencedEntry && entry.value.through.value !== expression)
    entry = entry.value.through;
  const isListed = expression.question.collect === undefined && entry.value instanceof ReferencedEntry;
  return String(revealed(isListed ? (entry.value as ReferencedEntry).target : entry.key));
}

function leadsIn(value: Unresolved, depth: number): NextHop[] {
  const parts = value instanceof Interpolation || value instanceof PgpText ? value.parts : [value];
  return parts.flatMap((expression) =>
    expression instanceof Reference || expression instanceof Query ? [{ expression, depth }] : [],
  );
}

/** Reads where values came from off the observed merge. It decides nothing itself. */
export class Tracer implements WatchedMerge<Layers> {
  private readonly expander: Expander;
  private readonly contributions = new Map<Query, readonly Contribution[]>();

  constructor(
    private readonly observed: Origins,
    private readonly tools: TraceTools,
  ) {
    this.expander = observed.expander;
  }

  trace(segments: readonly string[]): Trace {
    return traceOf(this, segments, (path) => this.keyText(path));
  }

  childrenOf(layers: Layers | undefined): ReadonlyMap<Key, Layers> {
    return this.observed.childrenOf(layers);
  }

  valueAt(layers: Layers): Value | undefined {
    const value = this.expander.expand(layers);
    return this.expander.open(layers) === ABSENT ? undefined : this.tools.secretKeys.hideInValue(value);
  }

  historyOf(layers: Layers, kind: Origin<Value>["kind"]): EntryHistory | undefined {
    const run = this.expander.outcome(layers)?.run ?? [];
    // In a merged map or list, it is the first of the run that did the overriding.
    const winner = (kind === "container" ? run[0] : run.at(-1)) ?? layers.layers.at(-1);
    if (winner === undefined) return undefined;
    const overridden = layers.layers.slice(0, layers.layers.indexOf(run[0] ?? winner));
    if (kind === "container" && overridden.length === 0 && winner.effect === undefined) return undefined;
    return {
      setBy: this.statement(winner),
      hops: kind === "container" ? [] : this.hops(winner),
      overrides: overridden.map((layer) => this.statement(layer)).reverse(),
    };
  }

  droppedFrom(layers: Layers): Omit<DroppedEntry<Value>, "key">[] {
    const opened = this.expander.open(layers);
    return (opened instanceof ListJoin ? opened.dropped : []).map(({ entry, reason, because }) => ({
      reason,
      entry: this.statement(entry),
      because: this.statement(because),
    }));
  }

  private keyText(path: readonly Key[]): string {
    return this.tools.secretKeys.hideInText(joinPath(path));
  }

  private written(value: Unresolved): Value {
    return this.tools.secretKeys.hideInValue(this.tools.asWritten.expand(value));
  }

  private statement(layer: Layer): Statement<Value> {
    const { holder, key, value, effect } = layer.origin();
    const onItsLine = isScalar(value) ? "value" : "key";
    const position = isExpression(value) ? value.scalar.position() : positionOf(holder, key, onItsLine);
    return { position: position ?? null, written: this.written(value), tag: effect ?? null };
  }

  private leadsOf(layer: Layer, depth: number): NextHop[] {
    const leads = leadsIn(layer.origin().value, depth);
    const { value } = layer;
    if (!(value instanceof ReferencedEntry)) return leads;
    return leads.map((lead) => ({ ...lead, target: value.target, exporter: exporterOf(layer, lead.expression) }));
  }

  /** Depth first, on a stack of its own since chains can be long, and each line once. */
  private hops(layer: Layer): Hop<Value>[] {
    const hops: Hop<Value>[] = [];
    const seen = new Set<Layer>();
    const leads = this.leadsOf(layer, 1).reverse();
    for (let lead = leads.pop(); lead !== undefined; lead = leads.pop()) {
      const { expression } = lead;
      const further =
        expression instanceof Query
          ? this.followQuery(expression, lead, hops)
          : this.follow(expression, lead, hops, seen);
      leads.push(...further.reverse());
    }
    return hops;
  }

  /** Adds the reference's hop, and gives the references that come next. */
  private follow(reference: Reference, lead: NextHop, hops: Hop<Value>[], seen: Set<Layer>): NextHop[] {
    const depth = lead.depth + 1;
    const inPath = reference.path.flatMap((part) => leadsIn(part, depth));
    const found = this.expander.find(reference);
    const target = lead.target ?? found;
    const source = target instanceof Layers ? this.expander.outcome(target)?.run.at(-1) : undefined;
    if (source !== undefined) {
      if (seen.has(source)) return [];
      seen.add(source);
      hops.push({ ...this.hopAt(lead, "key", null), ...this.statement(source) });
      return [...inPath, ...this.leadsOf(source, depth)];
    }
    const isMissing = found === undefined || found instanceof Missing;
    if (isMissing && reference.fallback !== undefined) {
      const isHidden = this.written(reference) !== reference.written;
      hops.push(this.hopAt(lead, "default", isHidden ? this.valueBehind(lead) : this.written(reference.fallback)));
      return [...inPath, ...leadsIn(reference.fallback, depth)];
    }
    const isFromHost = !isMissing && this.expander.findInTree(reference) instanceof Missing;
    const hop = this.hopAt(lead, isMissing ? "nothing" : "key", this.valueBehind(lead));
    hops.push(isFromHost ? { ...hop, fromHost: true } : hop);
    return inPath;
  }

  /** Adds the query's hop, and one for each exporting line: all of them, or the one that gave this entry. */
  private followQuery(query: Query, lead: NextHop, hops: Hop<Value>[]): NextHop[] {
    hops.push(this.hopAt(lead, "query", this.valueBehind(lead)));
    const all = this.contributions.get(query) ?? this.tools.contributions(query);
    this.contributions.set(query, all);
    for (const { node, exported } of all.filter(({ node }) => lead.exporter === undefined || node === lead.exporter)) {
      const statement = { position: exported.position ?? null, written: exported.value ?? null, tag: null };
      hops.push({ reference: node, depth: lead.depth + 1, found: "key", exporter: node, ...statement });
    }
    return [];
  }

  private valueBehind({ target, expression }: NextHop): Value {
    return this.tools.secretKeys.hideInValue(this.expander.expand(target === undefined ? expression : target));
  }

  /** A hop that stands at the reference itself. */
  private hopAt({ expression, depth }: NextHop, found: Hop<Value>["found"], written: Value): Hop<Value> {
    const reference = String(this.written(expression));
    return { reference, depth, found, position: expression.position(), written, tag: null };
  }
}
