import { deepmergeCustom } from "deepmerge-ts";
import {
  Expression,
  Interpolation,
  mapOf,
  PendingMap,
  Reference,
  type Unresolved,
  type UnresolvedMap,
} from "../document/unresolved.js";
import { fingerprint } from "../values/equality.js";
import { keyIn } from "../values/keys.js";
import { pythonStr } from "../values/python.js";
import { isScalar, type Key, type ValueList } from "../values/value.js";
import { placesOf, setPlaces } from "../yaml/places.js";
import { layersOf } from "./layers.js";
import type { MergeRules } from "./rules.js";
import { SequenceMemo } from "./sequence-memo.js";

const UNDECIDED = Symbol("undecided");
const MEMO_ENTRIES = 400_000;

/**
 * The first phase of merging: everything that needs no reference looked up and has nothing to report. Any other key
 * keeps its `Layers`, for collapse.ts, which states the rules. Nothing that is passed in is ever changed.
 */
export class Merger {
  private readonly memo = new SequenceMemo<Unresolved>(MEMO_ENTRIES);
  /** The node's own part of the maps being merged. No other node can share a merge that holds it. */
  private own: Unresolved | undefined;
  private readonly deepmerge: (...values: unknown[]) => unknown = deepmergeCustom({
    filterValues: false,
    mergeMaps: (maps) => this.mergeMaps(maps as readonly UnresolvedMap[]),
    mergeArrays: (lists) => this.joinLists(lists as readonly ValueList[]),
    mergeOthers: (values) => this.lastScalar(values as readonly Unresolved[]),
  });

  /** An `observed` merge keeps the layers of every key, so that each value can say where it came from. */
  constructor(
    readonly rules: MergeRules,
    readonly observed: boolean = false,
  ) {}

  /** `own` is the last of the maps, when that is not worth remembering. */
  mergeRoots(maps: readonly UnresolvedMap[], own: UnresolvedMap | undefined = maps.at(-1)): Unresolved {
    this.own = own as Unresolved;
    return this.mergeKeys(maps);
  }

  mergeMaps(maps: readonly UnresolvedMap[]): Unresolved {
    if (maps.at(-1) === this.own) return this.mergeKeys(maps);
    let merged = this.memo.get(maps);
    if (merged === undefined) {
      merged = this.mergeKeys(maps);
      this.memo.set(maps, merged, (merged instanceof PendingMap ? merged.entries : (merged as UnresolvedMap)).size);
    }
    return merged;
  }

  private mergeKeys(given: readonly UnresolvedMap[]): Unresolved {
    const maps = this.rules.keysBecomeText && given.length > 1 ? given.map(withTextKeys) : given;
    const merged = new Map<Key, Unresolved>();
    const contested = new Map<Key, Unresolved[]>();
    const add = (value: Unresolved, written: Key): void => {
      const key = typeof written === "string" ? written : keyIn(merged, written);
      const earlier = merged.get(key);
      if (earlier === undefined) {
        merged.set(key, value);
        if (this.observed) contested.set(key, [value]);
      } else if (contested.get(key)?.push(value) === undefined) contested.set(key, [earlier, value]);
    };
    for (const map of maps) map.forEach(add);
    const own = this.own === maps.at(-1) ? maps.at(-1) : undefined;
    contested.forEach((values, key) => {
      this.own = unwrap(own?.get(key) ?? null) as Unresolved;
      const value = this.observed ? UNDECIDED : this.mergeValues(values);
      merged.set(key, value === UNDECIDED ? layersOf(maps, key) : value);
    });
    this.own = undefined;
    return mapOf(merged);
  }

  private mergeValues(values: readonly Unresolved[]): Unresolved | typeof UNDECIDED {
    // deepmerge-ts is slow to tell an instance from a record, and would only hand these back.
    if (values[0] instanceof Expression) return this.lastScalar(values);
    return this.deepmerge(...values.map(unwrap)) as Unresolved | typeof UNDECIDED;
  }

  private joinLists(lists: readonly ValueList[]): ValueList | typeof UNDECIDED {
    if (this.rules.lists === "unique") {
      const inherited = new Set<string>();
      for (const list of lists) {
        const prints = list.map(fingerprint);
        if (prints.some((print) => inherited.has(print))) return UNDECIDED;
        for (const print of prints) inherited.add(print);
      }
    }
    return lists.flat();
  }

  private lastScalar(values: readonly Unresolved[]): Unresolved | typeof UNDECIDED {
    const { overriding } = this.rules;
    const last = values.at(-1) ?? null;
    const replaceable = (value: Unresolved): boolean =>
      isScalar(value) ||
      (value instanceof Interpolation && overriding?.missingReferences !== "error") ||
      (value instanceof Reference && overriding === undefined && !(last instanceof Reference));
    const wins = replaceable(last) || (last instanceof Reference && overriding === undefined);
    return wins && values.every((value, index) => index === values.length - 1 || replaceable(value)) ? last : UNDECIDED;
  }
}

function unwrap(value: Unresolved): Unresolved | UnresolvedMap {
  return value instanceof PendingMap ? value.entries : value;
}

/** reclass leaves a `~key` value's keys their types, until that value merges with another. */
function withTextKeys(map: UnresolvedMap): UnresolvedMap {
  for (const key of map.keys()) {
    if (typeof key === "string") continue;
    const renamed = new Map(Array.from(map, ([name, value]) => [pythonStr(name), value]));
    const places = placesOf(map);
    if (places !== undefined) setPlaces(renamed, places);
    return renamed;
  }
  return map;
}
