import { diagnostic } from "../base/diagnostics/diagnostic.js";
import { keyIn } from "../base/values/keys.js";
import { pythonStr } from "../base/values/python.js";
import type { Key } from "../base/values/value.js";
import type { Builder } from "./builder.js";
import type { Parsed, ParsedMap } from "./parsed.js";
import { placesOf, setPlaces } from "./places.js";

export const MERGE_KEY = "<<";

type MapEntry = readonly [key: Key, value: Parsed, keyOffset: number, valueOffset: number];

/** One map as it is read, with each loader's rules for repeated keys and for `<<`. */
export class MapBuilder {
  private readonly map = new Map<Key, Parsed>();
  private readonly offsets: number[] = [];
  private inherited: MapEntry[] | undefined;
  /** Each key's place in the map. Only a repeated key needs it, so it is filled then. */
  private indexes: Map<Key, number> | undefined;

  constructor(
    private readonly builder: Builder,
    private readonly offset: number,
  ) {}

  add(written: Key, value: Parsed, keyOffset: number, valueOffset: number, mayRepeat: boolean = false): void {
    const { map, offsets } = this;
    const key = keyIn(map, written);
    const size = map.size;
    map.set(key, value);
    if (map.size > size) {
      offsets.push(keyOffset, valueOffset);
      this.indexes?.set(key, size);
      return;
    }
    this.indexes ??= new Map(Array.from(map.keys(), (name, index) => [name, index]));
    const at = 2 * (this.indexes.get(key) ?? 0);
    if (!mayRepeat) this.reportRepeat(key, keyOffset, offsets[at] ?? 0);
    offsets[at] = keyOffset;
    offsets[at + 1] = valueOffset;
  }

  /** The value of a `<<`. Of several maps in a list the first wins, so it goes in last. */
  merge(value: Parsed, keyOffset: number): void {
    if (this.inherited !== undefined && this.builder.flavour === "pyyaml") {
      this.reportRepeat(MERGE_KEY, keyOffset, this.offset);
      this.inherited = [];
    }
    this.inherited ??= [];
    const maps: readonly Parsed[] = Array.isArray(value) ? [...value].reverse() : [value];
    for (const map of maps) {
      if (map instanceof Map) for (const entry of entriesOf(map)) this.inherited.push(entry);
      else this.builder.refuse('"<<" takes a map, or a list of maps', keyOffset);
    }
  }

  finish(): ParsedMap {
    setPlaces(this.map, { source: this.builder.source, offsets: this.offsets });
    return this.inherited === undefined ? this.map : this.inherit(this.inherited);
  }

  /** Salt leaves an overridden key where the override stands; PyYAML leaves it among the inherited ones. */
  private inherit(inherited: readonly MapEntry[]): ParsedMap {
    const isSalt = this.builder.flavour === "salt";
    const whole = new MapBuilder(this.builder, this.offset);
    for (const entry of inherited) {
      const isOverridden = this.map.has(keyIn(this.map, entry[0]));
      if (!(isSalt && isOverridden)) whole.add(...entry, !isSalt);
    }
    for (const entry of entriesOf(this.map)) whole.add(...entry, true);
    return whole.finish();
  }

  private reportRepeat(key: Key, offset: number, firstOffset: number): void {
    const { builder } = this;
    const positions = [builder.position(offset), { ...builder.position(firstOffset), label: "first written here" }];
    const message = `the key "${pythonStr(key)}" is repeated`;
    builder.report(
      builder.flavour === "salt"
        ? diagnostic("error", "duplicate-key", message, positions)
        : diagnostic("warning", "duplicate-key", message, positions, "the last value is used"),
    );
  }
}

function entriesOf(map: ParsedMap): MapEntry[] {
  const offsets = placesOf(map)?.offsets ?? [];
  return Array.from(map, ([key, value], index) => [key, value, offsets[2 * index] ?? 0, offsets[2 * index + 1] ?? 0]);
}
