import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, type Value } from "../../base/values/value.js";
import type { StateRead } from "../../states/highstate.js";

/** One key path over a whole fleet: whether any minion has it, and whether any state reads it. */
export class KeyUsage {
  readonly children: Map<string, KeyUsage> = new Map();
  exists = false;
  /** `step` if only some of what it holds may be read. */
  use: StateRead["use"] | undefined;
  /** Minions share most of their values, so each is gone through once. */
  private seen: WeakSet<object> | undefined;

  addPillar(value: Value): void {
    this.exists = true;
    if (isScalar(value) || this.seen?.has(value)) return;
    this.seen ??= new WeakSet();
    this.seen.add(value);
    for (const [key, child] of value.entries()) if (!(key instanceof Opaque)) this.child(key).addPillar(child);
  }

  addRead({ path, use }: StateRead): void {
    let usage: KeyUsage = this;
    for (const key of path) {
      usage.use ??= "step";
      usage = usage.child(key);
    }
    if (usage.use !== "whole") usage.use = use;
  }

  /** The usage of the root, and of each key of the path for as far as some minion has it. */
  along(path: readonly Key[]): KeyUsage[] {
    const usages: KeyUsage[] = [this];
    for (const key of path) {
      const child = usages.at(-1)?.children.get(pythonStr(key));
      if (!child?.exists) break;
      usages.push(child);
    }
    return usages;
  }

  private child(key: Key): KeyUsage {
    const name = pythonStr(key);
    const child = this.children.get(name) ?? new KeyUsage();
    this.children.set(name, child);
    return child;
  }
}
