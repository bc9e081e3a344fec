import { deepmergeCustom } from "deepmerge-ts";
import { fingerprint } from "../../base/values/equality.js";
import { keyIn } from "../../base/values/keys.js";
import { pythonStr } from "../../base/values/python.js";
import { isScalar, type Key, type ValueList } from "../../base/values/value.js";
import { placesOf, setPlaces } from "../../yaml/places.js";
import {
  Interpolation,
  isExpression,
  isScalarExpression,
  mapOf,
  PendingMap,
  Reference,
  type Unresolved,
  type UnresolvedMap,
} from "../document/unresolved.js";
import { KeyScope } from "./key-scope.js";
import { layersOf } from "./layers.js";
import type { MergeMemo } from "./merge-memo.js";
import type { MergeRules } from "./rules.js";

/** The outcome for a key whose layers must stay. */
const UNDECIDED = Symbol("undecided");
type Decision = Unresolved | typeof UNDECIDED;

export interface MergerOptions {
  readonly memo?: MergeMemo;
  /** An observed merge keeps the layers of every key, so that each value can say where it came from. */
  readonly observed?: boolean;
}

/**
 * The first phase of merging: everything that needs no reference looked up and has nothing to report. Any other key
 * keeps its `Layers`, for collapse.ts, which states the rules. Nothing that is passed in is ever changed.
 */
export class Merger {
  readonly observed: boolean;
  private readonly memo: MergeMemo | undefined;
  private readonly pillarsScope: KeyScope | undefined;
  /** The node's own part of the maps being merged. No other node can share a merge that holds it. */
  private own: unknown;

  // deepmerge-ts tells which values can merge, and joins lists. Maps have a path of their own, because the library's
  // took 4 to 6 times as long over a real model of 22 nodes, and cannot keep a key's layers or take 1.0 for the key 1.
  private readonly deepmerge: (...values: unknown[]) => unknown = deepmergeCustom({
    filterValues: false,
    mergeMaps: (maps) => this.mergeMaps(maps as readonly UnresolvedMap[]),
    mergeArrays: (lists, { actions }) => this.unlessConcatenated(lists as readonly ValueList[]) ?? actions.defaultMerge,
    mergeOthers: (values) => this.lastScalar(values as readonly Unresolved[]),
  });

  constructor(
    readonly rules: MergeRules,
    { memo, observed = false }: MergerOptions = {},
  ) {
    this.memo = memo;
    this.observed = observed;
    this.pillarsScope = KeyScope.of(rules.listKeys);
  }

  /** One section of each of a node's files, the node's own last. */
  mergeSection(maps: readonly UnresolvedMap[], section: "pillars" | "exports" = "pillars"): Unresolved {
    this.own = maps.at(-1);
    return this.mergeKeys(maps, section === "pillars" ? this.pillarsScope : undefined);
  }

  mergeMaps(maps: readonly UnresolvedMap[], scope?: KeyScope): Unresolved {
    if (this.memo === undefined || maps.at(-1) === this.own) return this.mergeKeys(maps, scope);
    let merged = this.memo.get(maps, scope);
    if (merged === undefined) {
      merged = this.mergeKeys(maps, scope);
      this.memo.set(maps, scope, merged);
    }
    return merged;
  }

  private mergeKeys(given: readonly UnresolvedMap[], scope: KeyScope | undefined): Unresolved {
    const maps = this.rules.keysBecomeText && given.length > 1 ? given.map(withTextKeys) : given;
    const merged = new Map<Key, Unresolved>();
    const contested = new Map<Key, Unresolved[]>();
    const add = (value: Unresolved, written: Key): void => {
      const key = typeof written === "string" ? written : keyIn(merged, written);
      const earlier = merged.get(key);
      if (earlier === undefined) {
        merged.set(key, value);
        if (this.observed || scope?.under(key)) contested.set(key, [value]);
        return;
      }
      const values = contested.get(key);
      if (values === undefined) contested.set(key, [earlier, value]);
      else values.push(value);
    };
    for (const map of maps) map.forEach(add);
    const own = this.own === maps.at(-1) ? maps.at(-1) : undefined;
    contested.forEach((values, key) => {
      this.own = unwrap(own?.get(key) ?? null);
      const inner = scope?.under(key);
      const waits = this.observed || (inner !== undefined && !values.every(isScalar));
      const decision = waits ? UNDECIDED : this.mergeValues(values);
      merged.set(key, decision === UNDECIDED ? layersOf(maps, key, inner) : decision);
    });
    this.own = undefined;
    return mapOf(merged);
  }

  private mergeValues(values: readonly Unresolved[]): Decision {
    // deepmerge-ts is slow to tell an instance from a record, and would only hand these back.
    if (isExpression(values[0])) return this.lastScalar(values);
    return this.deepmerge(...values.map(unwrap)) as Decision;
  }

  /** Undefined where the lists simply follow each other. */
  private unlessConcatenated(lists: readonly ValueList[]): Decision | undefined {
    if (this.rules.lists === "replace") return lists.at(-1);
    if (this.rules.lists === "append") return undefined;
    const inherited = new Set<string>();
    for (const list of lists) {
      const fingerprints = list.map(fingerprint);
      // Dropping an entry earns a note, which only the second phase can give.
      if (fingerprints.some((each) => inherited.has(each))) return UNDECIDED;
      for (const each of fingerprints) inherited.add(each);
    }
    return undefined;
  }

  /** The last value, if it surely overrides the others and none of them has to be looked up. */
  private lastScalar(values: readonly Unresolved[]): Decision {
    const last = values.at(-1) ?? null;
    const skipsReferences = this.rules.overriddenReferences === "skipped";
    const lastIsReference = last instanceof Reference;
    if (lastIsReference ? !skipsReferences : !this.isSurelyScalar(last)) return UNDECIDED;
    for (let index = 0; index < values.length - 1; index++) {
      const value = values[index] ?? null;
      // Two references may give maps or lists, which would merge.
      const isSkipped = value instanceof Reference && skipsReferences && !lastIsReference;
      if (!isSkipped && !this.isSurelyScalar(value)) return UNDECIDED;
    }
    return last;
  }

  private isSurelyScalar(value: Unresolved): boolean {
    if (value instanceof Interpolation) return this.rules.overriddenReferences !== "must resolve";
    return isScalar(value) || isScalarExpression(value);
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
