import { globRegex, isGlob } from "../base/values/glob.js";
import { childAt, segmentKey, splitPath } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import { isMap, isScalar, type Key, revealed, type Value } from "../base/values/value.js";

export interface KeyMatch {
  readonly keys: readonly Key[];
  readonly value: Value;
}

/** A key path whose parts may be globs, such as `apps:*:licence`. */
export class KeyPattern {
  readonly parts: readonly string[];
  private readonly globs: readonly RegExp[];

  constructor(readonly written: string) {
    this.parts = splitPath(written);
    this.globs = this.parts.map((part) => globRegex(part));
  }

  get hasGlob(): boolean {
    return this.parts.some(isGlob);
  }

  /** Whether the part at `depth` matches `key`. */
  accepts(depth: number, key: Key): boolean {
    const text = pythonStr(revealed(key));
    // YAML prints Python's `True` as `true`.
    return [text, String(key)].includes(this.parts[depth] ?? "") || this.globs[depth]?.test(text) === true;
  }

  /** The depth that comes after `key`, if the parts from `depth` on name it. A key that holds a colon may take several. */
  depthAfter(depth: number, key: Key): number | undefined {
    if (this.accepts(depth, key)) return depth + 1;
    const end = typeof key === "string" ? depth + key.split(":").length : depth;
    return end > depth && this.parts.slice(depth, end).join(":") === key ? end : undefined;
  }

  /** Whether a path leads to a key that this names, or above or below one. A `*` in the path stands for any text. */
  overlaps(path: readonly Key[], depth: number = 0): boolean {
    const [key, ...rest] = path;
    if (key === undefined || depth >= this.parts.length) return true;
    const part = this.parts[depth] ?? "";
    const mayBe = typeof key === "string" && key.includes("*") && (isGlob(part) || globRegex(key).test(part));
    const next = mayBe ? depth + 1 : this.depthAfter(depth, key);
    return next !== undefined && this.overlaps(rest, next);
  }

  /** Each key that it names in `root`. As in `segmentsIn`, parts are joined where only that leads to a key. */
  matchesIn(root: Value, keys: readonly Key[] = [], depth: number = 0): KeyMatch[] {
    const { parts } = this;
    if (depth === parts.length) return [{ keys, value: root }];
    if (isScalar(root)) return [];
    if (isGlob(parts[depth] ?? "")) {
      const accepted = [...root.entries()].filter(([key]) => this.accepts(depth, key));
      return accepted.flatMap(([key, child]) => this.matchesIn(child, [...keys, key], depth + 1));
    }
    for (let end = depth + 1; end <= parts.length; end++) {
      const segment = parts.slice(depth, end).join(":");
      const child = childAt(root, segment);
      if (child === undefined) continue;
      const matches = this.matchesIn(child, [...keys, isMap(root) ? segmentKey(root, segment) : Number(segment)], end);
      if (matches.length > 0) return matches;
    }
    return [];
  }
}
