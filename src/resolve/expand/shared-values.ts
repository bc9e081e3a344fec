import type { Pending } from "../../tree/unresolved.js";
import { sizeOf } from "../../values/size.js";
import type { Value } from "../../values/value.js";

/** Roughly the bytes that kept values and their encoded forms may take. */
const BUDGET = 24_000_000;
const VARIANTS = 32;

interface Variant {
  readonly inputs: readonly unknown[];
  readonly value: Value;
}

interface History {
  readonly variants: Variant[];
  hits: number;
}

/**
 * Gives nodes the very same map or list where its references expand to the same values, so that it is built, measured
 * and encoded once.
 */
export class SharedValues {
  private histories = new WeakMap<Pending, History>();
  private spent = 0;

  share<T extends Value>(pending: Pending, inputs: readonly unknown[], build: () => T): T {
    const history = this.histories.get(pending);
    if (history !== undefined) {
      for (const variant of history.variants) {
        if (!sameInputs(variant.inputs, inputs)) continue;
        history.hits++;
        return variant.value as T;
      }
    }
    const value = build();
    if (history === undefined) this.histories.set(pending, { variants: [], hits: 0 });
    // What differs for every node earns no hits, and so is given little room.
    else if (history.variants.length < Math.min(VARIANTS, 3 + history.hits)) {
      history.variants.push({ inputs, value });
      const size = sizeOf(value);
      this.spent += 400 + size.bytes + 16 * size.values;
      if (this.spent > BUDGET) [this.histories, this.spent] = [new WeakMap(), 0];
    }
    return value;
  }
}

function sameInputs(one: readonly unknown[], other: readonly unknown[]): boolean {
  for (let index = 0; index < one.length; index++) if (one[index] !== other[index]) return false;
  return true;
}
