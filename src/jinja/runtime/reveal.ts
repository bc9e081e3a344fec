import { Annotation } from "../../base/values/annotation.js";
import { isList, isScalar, type Key, Opaque, type Scalar, type Value } from "../../base/values/value.js";
import type { Secrets } from "./secrets.js";
import type { Unknowns } from "./unknowns.js";

/** Whether a list or map holds an `Opaque` at any depth. Nodes share their values, so each is searched once. */
class HoldsOpaque extends Annotation {
  readonly #answer: boolean;

  private constructor(container: object, answer: boolean) {
    super(container);
    this.#answer = answer;
  }

  static test(value: Value): boolean {
    if (isScalar(value)) return value instanceof Opaque;
    if (#answer in value) return value.#answer;
    for (const [key, item] of value.entries()) {
      if (key instanceof Opaque || HoldsOpaque.test(item)) return new HoldsOpaque(value, true).#answer;
    }
    return new HoldsOpaque(value, false).#answer;
  }
}

/** The value with each secret replaced by its real content. Parts that hold none are shared, not copied. */
export function reveal(root: Value, secrets: Secrets, unknowns: Unknowns): Value {
  const copies = new Map<Value, Value>();

  function revealScalar(scalar: Scalar): Scalar {
    if (!(scalar instanceof Opaque)) return scalar;
    if (scalar.reason !== "secret") {
      unknowns.any = true;
      return scalar;
    }
    secrets.add(scalar.content);
    return scalar.content;
  }

  function revealValue(value: Value): Value {
    if (isScalar(value)) return revealScalar(value);
    if (!HoldsOpaque.test(value)) return value;
    let copy = copies.get(value);
    copy ??= isList(value)
      ? value.map(revealValue)
      : new Map<Key, Value>(Array.from(value, ([key, item]) => [revealScalar(key), revealValue(item)]));
    copies.set(value, copy);
    return copy;
  }

  return HoldsOpaque.test(root) ? revealValue(root) : root;
}
