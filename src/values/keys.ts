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
  const whole = key instanceof Float && Number.isInteger(number) ? integer(BigInt(number)) : number;
  const float = typeof key === "bigint" && BigInt(Number.isFinite(number) ? number : 0) !== key ? undefined : number;
  const twins = [
    typeof key === "bigint" ? undefined : whole,
    float === undefined ? undefined : floatKeys.get(float),
    number === 0 || number === 1 ? number === 1 : undefined,
  ];
  for (const twin of twins) if (twin !== undefined && map.has(twin)) return twin;
  if (!(key instanceof Float)) return key;
  if (!floatKeys.has(number)) floatKeys.set(number, key);
  return floatKeys.get(number) ?? key;
}
