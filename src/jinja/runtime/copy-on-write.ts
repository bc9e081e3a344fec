import { isList, isMap, isScalar, type Key, type Value } from "../../base/values/value.js";
import { spend, visit } from "../python/fuel.js";
import { type PyValue, Tuple, unmarked } from "../python/objects.js";
import { wrongType } from "../python/undefined.js";

/** Thrown just before a template would change a shared value. The render starts again, with copies. */
export class CopiesNeeded {}

/** Hands shared, immutable values to a template: as they are, unless it has shown that it changes them. */
export class CopyOnWrite {
  private readonly unindexed: Value[] = [];
  private readonly containers = new Set<object>();

  constructor(private readonly copying: boolean) {}

  share(value: Value): PyValue {
    if (isScalar(value)) return value;
    if (this.copying) return copyOf(value, 0);
    this.unindexed.push(value);
    return value as PyValue;
  }

  /** Only a template that changes something pays to learn which lists and dicts are shared. */
  willChange(container: object): void {
    for (let value = this.unindexed.pop(); value !== undefined; value = this.unindexed.pop()) {
      if (!(isList(value) || isMap(value)) || this.containers.has(value)) continue;
      this.containers.add(value);
      for (const item of value.values()) if (!isScalar(item)) this.unindexed.push(item);
    }
    if (this.containers.has(container)) throw new CopiesNeeded();
  }
}

function copyOf(value: Value, depth: number): PyValue {
  visit(depth);
  if (isScalar(value)) return value;
  spend(8);
  if (isList(value)) return value.map((item) => copyOf(item, depth + 1));
  spend(2 * value.size);
  return new Map(Array.from(value, ([key, item]) => [key, copyOf(item, depth + 1)]));
}

/** A deep copy as plain data, in which a tuple becomes a list. */
export function copyData(marked: PyValue, depth: number = 0): Value {
  visit(depth);
  const value = unmarked(marked);
  if (isScalar(value)) return value;
  spend(8);
  if (Array.isArray(value)) return value.map((item) => copyData(item, depth + 1));
  if (value instanceof Tuple) return value.entries.map((item) => copyData(item, depth + 1));
  if (!(value instanceof Map)) wrongType("plain data", value);
  spend(2 * value.size);
  const copy = new Map<Key, Value>();
  for (const [key, item] of value) {
    if (!isScalar(key)) wrongType("a plain key", key);
    copy.set(key, copyData(item, depth + 1));
  }
  return copy;
}
