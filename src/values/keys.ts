import { Float, integer, type Key } from "./value.js";

// A Map compares objects by identity, so each float that serves as a key has one instance.
const floatKeys = new Map<number, Float>();

/**
 * The key to use with `map`. As in Python, `1`, `1.0` and `true` are one key, spelled as it was first stored.
 * Every `get`, `has` and `set` with a key that may not be text goes through this.
 */
export function keyIn(map: { has(key: Key): boolean }, key: Key): Key {
  if (typeof key === "string" || key === null || map.has(key)) return key;
  const number = key instanceof Float ? key.value : Number(key);
  const whole = Number.isInteger(number) ? integer(BigInt(number)) : undefined;
  // A big integer that no float holds exactly is equal to nothing else.
  if (typeof key === "bigint" && key !== whole) return key;
  const twins = [whole, floatKeys.get(number), number === 0 || number === 1 ? number === 1 : undefined];
  for (const twin of twins) if (twin !== undefined && map.has(twin)) return twin;
  if (!(key instanceof Float)) return key;
  if (!floatKeys.has(number)) floatKeys.set(number, key);
  return floatKeys.get(number) ?? key;
}
