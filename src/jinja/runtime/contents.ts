import { spend } from "../python/fuel.js";
import { PythonObject, type PyValue } from "../python/objects.js";

function childrenOf(value: PyValue): Iterable<PyValue> | undefined {
  if (Array.isArray(value)) return value;
  if (value instanceof Map) return [...value.keys(), ...value.values()];
  return value instanceof PythonObject ? value.contents() : undefined;
}

/** Whether `test` holds for the value or for anything inside it. The value may hold itself. */
export function someWithin(root: PyValue, test: (value: PyValue) => boolean): boolean {
  if (typeof root !== "object") return test(root);
  const pending: PyValue[] = [root];
  const seen = new Set<PyValue>();
  for (let value = pending.pop(); value !== undefined; value = pending.pop()) {
    if (test(value)) return true;
    const children = seen.has(value) ? undefined : childrenOf(value);
    if (children === undefined) continue;
    seen.add(value);
    const before = pending.length;
    for (const child of children) pending.push(child);
    spend(2 + ((pending.length - before) >> 2));
  }
  return false;
}
