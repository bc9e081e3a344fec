import type { Source } from "../../base/diagnostics/source.js";
import { isScalar, type Key, type Scalar } from "../../base/values/value.js";
import { placesOf, setPlaces } from "../../yaml/places.js";
import { type Parsed, type ParsedMap, Tag } from "../../yaml/read.js";
import { JsonObject } from "../sls/json.js";

/** Where one entry of a map or a list was written. */
export interface WrittenEntry {
  readonly source: Source;
  readonly keyOffset: number;
  readonly valueOffset: number;
}

export interface Rewriting {
  /** `written` is undefined for a value that no file holds. */
  scalar(scalar: Scalar, written: WrittenEntry | undefined): Scalar;
  /** An entry of a map that fails this is left out. */
  keepsKey?(key: Key, written: WrittenEntry): boolean;
  /** An entry of a list that fails this is left out. */
  keepsItem?(item: Parsed): boolean;
}

/** A copy of parsed data with other scalars. It keeps the positions, the tags, and what aliases share. */
export function rewrite(root: Parsed, rewriting: Rewriting): Parsed {
  const copies = new Map<Parsed, Parsed>();

  function copyOf(parsed: Parsed, written: WrittenEntry | undefined): Parsed {
    if (isScalar(parsed)) return rewriting.scalar(parsed, written);
    if (parsed instanceof Tag) return new Tag(parsed.name, copyOf(parsed.value, written));
    const copy = copies.get(parsed) ?? copyEntries(parsed);
    copies.set(parsed, copy);
    return copy;
  }

  function copyEntries(container: ParsedMap | readonly Parsed[]): Parsed {
    const places = placesOf(container);
    const isList = Array.isArray(container);
    const entries: [Key, Parsed][] = [];
    const offsets: number[] = [];
    for (const [index, [key, value]] of [...container.entries()].entries()) {
      const [keyOffset = 0, valueOffset = 0] = places?.offsets.slice(2 * index, 2 * index + 2) ?? [];
      const written = places && { source: places.source, keyOffset, valueOffset };
      const isKept = isList ? rewriting.keepsItem?.(value) : written && rewriting.keepsKey?.(key, written);
      if (isKept === false) continue;
      entries.push([key, copyOf(value, written)]);
      offsets.push(keyOffset, valueOffset);
    }
    const Dictionary = (container instanceof JsonObject ? JsonObject : Map) as typeof Map<Key, Parsed>;
    const copy = isList ? entries.map(([, value]) => value) : new Dictionary(entries);
    if (places !== undefined) setPlaces(copy, { source: places.source, offsets });
    return copy;
  }

  return copyOf(root, undefined);
}
