/**
 * Salt's `dictupdate.merge`, over values that are shared between minions and so must not change.
 *
 * - `recurse`: dictionaries merge key by key, and any other value replaces the earlier one.
 * - `overwrite`: a top-level key replaces the earlier one whole.
 * - With `pillar_merge_lists`, a later list adds the entries that the earlier one lacks.
 *
 * Salt merges in place, so a dictionary that YAML aliases put under two keys changes under both:
 *
 *     first.sls   {a: &x {k: 1}, b: *x}
 *     second.sls  {a: {j: 2}}
 *     the pillar  {a: {k: 1, j: 2}, b: {k: 1, j: 2}}
 *
 * To give the same, the collections that aliases link are copied for each minion, and the copies are changed in place.
 * Any other dictionary is copied when a merge first changes it.
 */
import { fault } from "../base/diagnostics/tree-error.js";
import { keyIn } from "../base/values/keys.js";
import { LIMITS } from "../base/values/limits.js";
import { isList, isMap, isScalar, type Key, type Value, type ValueList, type ValueMap } from "../base/values/value.js";
import type { Collection, MergeHistory, Write } from "./history.js";
import { entryFinder } from "./same-entry.js";

export interface SaltMergeRules {
  readonly strategy: "recurse" | "overwrite";
  readonly mergesLists: boolean;
}

type Dictionary = Map<Key, Value>;

/** The merges of one minion. */
export class SaltMerger {
  /** The collections that belong to this minion, and are changed in place. */
  private readonly owned = new Set<Collection>();
  /** The dictionaries that merges have made while nothing was owned. Each is in one place, so it needs no new copy. */
  private readonly scratch = new Set<ValueMap>();

  constructor(
    private readonly rules: SaltMergeRules,
    private readonly history?: MergeHistory | undefined,
  ) {}

  /** A file's data as if it had just been rendered. The caller may delete keys from it. */
  adopt(data: ValueMap, linked: ReadonlySet<Collection>): Dictionary {
    const fresh = this.copy(data, linked);
    // `overwrite` changes the earlier dictionary, and a later include of the same file sees that.
    if (this.rules.strategy === "overwrite") this.owned.add(fresh);
    return fresh;
  }

  /** `{key: value}`, for an include's `key`. */
  nest(key: string, value: ValueMap, written: Pick<Write, "holder" | "key">): ValueMap {
    const wrapper: Dictionary = new Map();
    this.history?.setting(wrapper, key, { ...written, value, overrides: [] });
    if (this.owned.has(value)) this.owned.add(wrapper);
    return wrapper.set(key, value);
  }

  /** `earlier` must be new, or come from this merger. What this gives may be merged once more, and no more. Throws a `TreeError`. */
  merge(earlier: ValueMap, later: ValueMap): ValueMap {
    if (this.rules.strategy === "overwrite") {
      for (const key of later.keys()) {
        if (earlier.has(keyIn(earlier, key))) this.set(earlier as Dictionary, later, key);
      }
    }
    const merged = this.changeable(earlier);
    this.update(merged, later, 1);
    return merged;
  }

  private update(into: Dictionary, from: ValueMap, depth: number): void {
    if (depth > LIMITS.nesting) throw fault("limit-exceeded", "the pillar is nested too deep, or holds itself", []);
    for (const [laterKey, later] of from) {
      const key = keyIn(into, laterKey);
      const earlier = into.get(key);
      if (isMap(earlier) && isMap(later)) {
        this.history?.merging(into, key, this.history.writeOf(from, laterKey));
        if (earlier === later) continue;
        const merged = this.owned.has(earlier) ? (earlier as Dictionary) : this.changeable(earlier);
        into.set(key, merged);
        this.update(merged, later, depth + 1);
      } else if (this.rules.mergesLists && isList(earlier) && isList(later)) {
        this.history?.merging(into, key, this.history.writeOf(from, laterKey));
        into.set(key, this.join(earlier, later));
      } else {
        this.set(into, from, laterKey);
      }
    }
  }

  /** Copying only once keeps a thousand files that all add to `users` from costing a million steps. */
  private changeable(dictionary: ValueMap): Dictionary {
    if (this.owned.size > 0) return this.copy(dictionary, this.owned);
    if (this.scratch.has(dictionary)) return dictionary as Dictionary;
    const copy = this.copy(dictionary, this.owned);
    this.scratch.add(copy);
    return copy;
  }

  private set(into: Dictionary, from: ValueMap, laterKey: Key): void {
    const key = keyIn(into, laterKey);
    this.history?.setting(into, key, this.history.writeOf(from, laterKey));
    into.set(key, from.get(laterKey) ?? null);
  }

  /** Repeats within `later` stay, as they do in Salt. */
  private join(earlier: ValueList, later: ValueList): ValueList {
    if (earlier === later) return earlier;
    const joined = this.copy(earlier, this.owned);
    const indexOf = entryFinder(earlier);
    for (const [index, entry] of later.entries()) {
      const twin = indexOf(entry);
      if (twin >= 0) {
        this.history?.skipping(joined, this.history.writeOf(later, index), twin);
      } else {
        this.history?.appending(joined, this.history.writeOf(later, index));
        joined.push(entry);
      }
    }
    return joined;
  }

  /** Python's `deepcopy`, which keeps aliases. Below the top, only what is in `linked` needs copying. */
  private copy(value: ValueMap, linked: ReadonlySet<Collection>): Dictionary;
  private copy(value: ValueList, linked: ReadonlySet<Collection>): Value[];
  private copy(value: Collection, linked: ReadonlySet<Collection>): Collection {
    if (linked.size > 0) return this.copyLinked(value, linked, new Map());
    const copy = isList(value) ? [...value] : new Map(value);
    this.history?.copied(value, copy);
    // It may come to hold something that is owned.
    if (this.owned.size > 0) this.owned.add(copy);
    return copy;
  }

  private copyLinked(
    value: Collection,
    linked: ReadonlySet<Collection>,
    copies: Map<Collection, Collection>,
  ): Collection {
    const copyChild = (child: Value): Value =>
      isScalar(child) || !linked.has(child) ? child : (copies.get(child) ?? this.copyLinked(child, linked, copies));
    const copy: Value[] | Dictionary = isList(value) ? [] : new Map();
    copies.set(value, copy);
    this.owned.add(copy);
    this.history?.copied(value, copy);
    for (const [key, child] of value.entries()) {
      if (Array.isArray(copy)) copy.push(copyChild(child));
      else copy.set(key, copyChild(child));
    }
    return copy;
  }
}
