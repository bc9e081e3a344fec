import { keyIn } from "./keys.js";
import { EMPTY_MAP, type Key, type Value, type ValueMap } from "./value.js";

/** A map that is read a key at a time, so that only what a template asks for is fetched or merged. */
export interface Lookup {
  get(key: Key): Value | undefined;
  all(): ValueMap;
}

export function lookupOf(map: ValueMap): Lookup {
  return { get: (key) => map.get(keyIn(map, key)), all: () => map };
}

export const EMPTY_LOOKUP: Lookup = lookupOf(EMPTY_MAP);
