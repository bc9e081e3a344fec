import type { Caches, Reservation } from "../../base/caches.js";
import { sizeOf } from "../../base/values/size.js";
import type { Value } from "../../base/values/value.js";
import type { PendingList, PendingMap } from "../document/unresolved.js";

const MOST_VARIANTS = 16;

/** The values that one map or list has had. */
interface History {
  readonly variants: { readonly inputs: readonly Value[]; readonly value: Value }[];
  hits: number;
}

/**
 * Gives nodes the very same map or list where its references expand to the same values, so that it is built, measured
 * and encoded once. A history goes when its file or its render goes.
 */
export class SharedValues {
  private histories = new WeakMap<PendingMap | PendingList, History>();
  private readonly reservation: Reservation;

  constructor(private readonly caches: Caches) {
    this.reservation = caches.reserve("shared values", () => {
      this.histories = new WeakMap();
    });
  }

  /** False the first time. A merge that holds a node's own values is made anew for each request, and is never met again. */
  hasMet(pending: PendingMap | PendingList): boolean {
    const { seen } = pending;
    pending.seen = true;
    return seen;
  }

  find(pending: PendingMap | PendingList, inputs: readonly Value[]): Value | undefined {
    const history = this.histories.get(pending);
    if (history === undefined) return undefined;
    for (const variant of history.variants) {
      if (!sameInputs(variant.inputs, inputs)) continue;
      history.hits++;
      this.reservation.hit();
      return variant.value;
    }
    this.reservation.counts.misses++;
    return undefined;
  }

  /** Tells whether the value was kept. */
  offer(pending: PendingMap | PendingList, inputs: readonly Value[], value: Value): boolean {
    let history = this.histories.get(pending);
    if (history === undefined) {
      history = { variants: [], hits: 0 };
      this.histories.set(pending, history);
    }
    // What differs for every node earns no hits, and so is given little room.
    if (history.variants.length >= Math.min(MOST_VARIANTS, 2 + history.hits)) return false;
    history.variants.push({ inputs, value });
    const size = sizeOf(value);
    this.caches.charge(this.reservation, 400 + size.bytes + 32 * size.values);
    return true;
  }
}

function sameInputs(one: readonly Value[], other: readonly Value[]): boolean {
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false;
  return true;
}
