import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, Opaque, type Value } from "../../base/values/value.js";
import type { ReadUse, TrackedRead } from "../../jinja/runtime/read-log.js";

/** One key path over a whole fleet: whether any minion has it, and whether any state reads it. */
export class KeyUsage {
  readonly children: Map<string, KeyUsage> = new Map();
  exists = false;
  /** The widest use that any state makes of it. */
  use: ReadUse | undefined;
  /** Minions share most of their values, so each is gone through once. */
  private seen: WeakSet<object> | undefined;

  addPillar(value: Value): void {
    this.exists = true;
    if (isScalar(value) || this.seen?.has(value)) return;
    this.seen ??= new WeakSet();
    this.seen.add(value);
    for (const [key, child] of value.entries()) if (!(key instanceof Opaque)) this.child(key).addPillar(child);
  }

  addRead({ path, use }: Pick<TrackedRead, "path" | "use">): void {
    let usage: KeyUsage = this;
    for (const key of path) {
      usage.use ??= "step";
      usage = usage.child(key);
    }
    if (usage.use !== "whole" && (use !== "step" || usage.use === undefined)) usage.use = use;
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
