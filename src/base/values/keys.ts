import { Annotation } from "./annotation.js";
import { Float, integer, type Key } from "./value.js";

/** What `keyIn` needs of a map. */
export interface Keyed {
  has(key: Key): boolean;
  keys(): Iterable<unknown>;
}

/** A Map compares objects by identity, so one that is asked for a number keeps its float keys by their values. */
class FloatKeys extends Annotation {
  readonly #byValue = new Map<number, Float>();
  /** The last float that was asked for and not found. The caller may have stored it since. */
  #lastMissed: Float | undefined;

  constructor(map: Keyed) {
    super(map);
    for (const key of map.keys()) if (key instanceof Float) this.#byValue.set(key.value, key);
  }

  static find(map: Keyed, number: number, asked: Key): Float | undefined {
    const index = #byValue in map ? map : new FloatKeys(map);
    const missed = index.#lastMissed;
    if (missed !== undefined && map.has(missed)) index.#byValue.set(missed.value, missed);
    index.#lastMissed = asked instanceof Float ? asked : undefined;
    return index.#byValue.get(number);
  }
}

/**
 * The key to use with `map`. As in Python, `1`, `1.0` and `true` are one key, spelled as it was first stored.
 * Every `get`, `has` and `set` with a key that may not be text goes through this.
 */
export function keyIn(map: Keyed, key: Key): Key {
  if (typeof key === "string" || key === null || map.has(key)) return key;
  const number = key instanceof Float ? key.value : Number(key);
  const whole = Number.isInteger(number) ? integer(BigInt(number)) : undefined;
  // A big integer that no float holds exactly is equal to nothing else.
  if (typeof key === "bigint" && key !== whole) return key;
  const boolean = number === 0 || number === 1 ? number === 1 : undefined;
  for (const twin of [whole, FloatKeys.find(map, number, key), boolean]) {
    if (twin !== undefined && map.has(twin)) return twin;
  }
  return key;
}
