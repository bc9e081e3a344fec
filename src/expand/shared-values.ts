import type { PendingList, PendingMap } from "../document/unresolved.js";
import { sizeOf } from "../values/size.js";
import type { Value } from "../values/value.js";

/** Roughly the bytes that kept values and their encoded forms may take. */
const BUDGET = 20_000_000;
const VARIANTS = 16;

/**
 * Gives nodes the very same map or list where its references expand to the same values, so that it is built, measured
 * and encoded once.
 */
export class SharedValues {
  private keepers: (PendingMap | PendingList)[] = [];
  private spent = 0;

  find({ history }: PendingMap | PendingList, inputs: readonly Value[]): Value | undefined {
    if (history === undefined || history === "seen") return undefined;
    for (const variant of history.variants) {
      if (!sameInputs(variant.inputs, inputs)) continue;
      history.hits++;
      return variant.value;
    }
    return undefined;
  }

  offer(pending: PendingMap | PendingList, inputs: readonly Value[], value: Value): void {
    // A merge that holds a node's own values is made anew for each request, and so never gets past this.
    if (pending.history === undefined) {
      pending.history = "seen";
      return;
    }
    if (pending.history === "seen") {
      pending.history = { variants: [], hits: 0 };
      this.keepers.push(pending);
    }
    const { variants, hits } = pending.history;
    // What differs for every node earns no hits, and so is given little room.
    if (variants.length >= Math.min(VARIANTS, 2 + hits)) return;
    variants.push({ inputs, value });
    const size = sizeOf(value);
    this.spent += 400 + size.bytes + 32 * size.values;
    if (this.spent <= BUDGET) return;
    for (const keeper of this.keepers) keeper.history = undefined;
    [this.keepers, this.spent] = [[], 0];
  }
}

function sameInputs(one: readonly Value[], other: readonly Value[]): boolean {
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false;
  return true;
}
