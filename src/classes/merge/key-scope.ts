import { pythonStr } from "../../base/values/python.js";
import type { Key } from "../../base/values/value.js";
import type { ListKey } from "./rules.js";

/** The `list_keys` that can still match at or below one place in the pillars. Most places have no scope. */
export class KeyScope {
  /** The field by which a list at this very place merges its entries. */
  readonly field: string | undefined;
  /** For each key that a path names here, and for `*`. */
  private readonly children = new Map<string, KeyScope>();

  private constructor(listKeys: readonly ListKey[]) {
    this.field = listKeys.find(({ path }) => path.length === 0)?.field;
    for (const { path } of listKeys) {
      const [first] = path;
      if (first === undefined || this.children.has(first)) continue;
      const below = listKeys.filter((other) => other.path[0] === first || other.path[0] === "*");
      this.children.set(first, new KeyScope(below.map(({ path, field }) => ({ path: path.slice(1), field }))));
    }
  }

  static of(listKeys: readonly ListKey[]): KeyScope | undefined {
    return listKeys.length === 0 ? undefined : new KeyScope(listKeys);
  }

  under(key: Key): KeyScope | undefined {
    return this.children.get(pythonStr(key)) ?? this.ofEntries;
  }

  /** An entry's index is not known until its list is joined, so only `*` leads into a list. */
  get ofEntries(): KeyScope | undefined {
    return this.children.get("*");
  }
}
