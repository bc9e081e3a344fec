import type { Position } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import {
  isList,
  isScalar,
  type Key,
  Opaque,
  revealed,
  type Scalar,
  type Value,
  type ValueMap,
} from "../../base/values/value.js";
import type { RequestMode } from "../../model/resolution.js";
import type { Collection } from "../../pillar/history.js";
import { DecryptError } from "../../secrets/failure.js";
import { holdsPgp, PGP_BEGIN, PGP_END } from "../../secrets/pgp-text.js";
import { endOf, placesOf, rangeAt, setPlaces } from "../../yaml/places.js";
import type { Rendering } from "../context.js";
import { JsonObject } from "./json.js";

/** Text that can say which of its stretches are secret or unknown. */
export type MarkedSource = Source & Pick<Rendering, "opacityAt">;

interface Changes {
  value(scalar: Scalar, source: Source, offset: number): Scalar;
  /** An entry whose key fails this is left out. */
  keeps?(source: Source, keyOffset: number): boolean;
}

/** A copy of parsed data with other scalars. It keeps the positions and the aliases. */
function withScalars<Root extends Value>(root: Root, changes: Changes): Root {
  const copies = new Map<Collection, Collection>();
  const copyOf = (collection: Collection): Collection => {
    const places = placesOf(collection);
    const known = places === undefined ? collection : copies.get(collection);
    if (known !== undefined || places === undefined) return known ?? collection;
    const { source } = places;
    const entries: [Key, Value][] = [];
    const offsets: number[] = [];
    for (const [index, [key, value]] of [...collection.entries()].entries()) {
      const [keyOffset = 0, valueOffset = 0] = places.offsets.slice(2 * index, 2 * index + 2);
      if (!isList(collection) && changes.keeps?.(source, keyOffset) === false) continue;
      entries.push([key, isScalar(value) ? changes.value(value, source, valueOffset) : copyOf(value)]);
      offsets.push(keyOffset, valueOffset);
    }
    const Dictionary = collection instanceof JsonObject ? JsonObject : Map<Key, Value>;
    const copy = isList(collection) ? entries.map(([, value]) => value) : new Dictionary(entries);
    setPlaces(copy, { source, offsets });
    copies.set(collection, copy);
    return copy;
  };
  return isScalar(root) ? root : (copyOf(root) as Root);
}

/** For a report: marks each scalar whose text is secret or unknown. */
export function markOpaque(root: Value, marked: MarkedSource): Value {
  const opacityAt = (source: Source, offset: number): ReturnType<Rendering["opacityAt"]> =>
    marked.opacityAt(offset, endOf(source, offset) ?? offset + 1);
  return withScalars(root, {
    keeps: (source, offset) => opacityAt(source, offset) !== "unknown",
    value: (scalar, source, offset) => {
      const opacity = opacityAt(source, offset);
      if (opacity === undefined || scalar instanceof Opaque) return scalar;
      return opacity === "unknown" ? new Opaque("unknown") : new Opaque("secret", scalar);
    },
  });
}

export function noKeys(position: Position): TreeError {
  const help = "name Salt's gpg_keydir with --gpg-keydir, or pass --hide secrets";
  return fault("decrypt", "the gpg renderer has no keys to open this PGP message", [position], help);
}

/** Undefined for a report that lacks the key. Throws a `TreeError`. */
function decrypt(text: string, position: () => Position, { keys, forReport }: RequestMode): string | undefined {
  if (keys?.decryptsPgp !== true) {
    if (forReport) return undefined;
    throw noKeys(position());
  }
  try {
    return keys.pgp(text, position);
  } catch (error) {
    if (forReport && error instanceof DecryptError && error.lacksKeys) return undefined;
    throw error;
  }
}

/** Salt's `gpg` renderer after `yaml` or `json`. Throws a `TreeError`. */
export function decryptValues(root: ValueMap, mode: RequestMode): ValueMap {
  return withScalars(root, {
    value: (scalar, source, offset) => {
      const text = revealed(scalar);
      if (typeof text !== "string" || !holdsPgp(text)) return scalar;
      const plaintext = decrypt(text, () => rangeAt(source, offset), mode);
      if (plaintext === undefined) return new Opaque("encrypted", text);
      return mode.forReport ? new Opaque("secret", plaintext) : plaintext;
    },
  });
}

export function firstPgpBlock(source: Source): number {
  return source.text.indexOf(PGP_BEGIN);
}

/**
 * Salt's `gpg` renderer before `yaml` or `json`. All that lies between the first message and the last counts as
 * secret, and has the position of the first, so no excerpt shows plaintext.
 * Undefined for a report that lacks the key. Throws a `TreeError`.
 */
export function decryptText(source: Source | MarkedSource, mode: RequestMode): MarkedSource | undefined {
  const start = firstPgpBlock(source);
  const text = decrypt(source.text, () => source.position(start), mode);
  if (text === undefined) return undefined;
  const tail = source.text.slice(source.text.lastIndexOf(PGP_END) + PGP_END.length).replace(/\n+$/, "");
  const end = text.length - tail.length;
  const growth = text.length - source.text.replace(/\n+$/, "").length;
  const savedOffset = (offset: number): number =>
    offset >= end && tail !== "" ? offset - growth : Math.min(offset, start);
  return {
    file: source.file,
    text,
    position: (offset, to) => source.position(savedOffset(offset), to === undefined ? to : savedOffset(to)),
    opacityAt: (from, to) => {
      if (from < end && to > start) return "secret";
      return "opacityAt" in source ? source.opacityAt(savedOffset(from), savedOffset(to)) : undefined;
    },
  };
}
