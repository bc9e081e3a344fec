import { keyIn } from "../../../base/values/keys.js";
import { type Lookup, lookupOf } from "../../../base/values/lookup.js";
import { pythonStr } from "../../../base/values/python.js";
import { isList, isMap, Opaque, revealed, type Value, type ValueMap } from "../../../base/values/value.js";
import { typedKey } from "../typed-key.js";
import type { TextTest } from "./patterns.js";
import { TargetError } from "./target.js";

function known(value: Value): Value {
  const clear = revealed(value);
  if (clear instanceof Opaque) throw new TargetError("unknown-value", "the target reads a value that is not known");
  return clear;
}

export function entryOf(map: Lookup, segment: string): Value | undefined {
  const value = map.get(segment);
  const key = value === undefined ? typedKey(segment) : undefined;
  return key === undefined ? value : map.get(key);
}

/** In a list, a segment is first looked for in each map that it holds. */
function childOf(parent: Value, segment: string): Value | undefined {
  if (isMap(parent)) return entryOf(lookupOf(parent), segment);
  if (!isList(parent)) return undefined;
  const key = /^[-+]?\d+$/.test(segment) ? Number(segment) : segment;
  const holder = parent.filter(isMap).find((entry) => entry.has(keyIn(entry, key)));
  if (holder !== undefined) return holder.get(keyIn(holder, key));
  return typeof key === "number" ? parent.at(key) : undefined;
}

function valueAt(data: Lookup, [first = "", ...rest]: readonly string[]): Value | undefined {
  let value = entryOf(data, first);
  for (const segment of rest) {
    if (value === undefined) break;
    value = childOf(known(value), segment);
  }
  return value;
}

/**
 * Salt's `subdict_match`, which judges `path:pattern` against grains or a pillar.
 *
 * Nothing says where the path ends, so every split is tried: `a:b:c` is the pattern `c` at `a:b`, or `b:c` at `a`.
 * A list matches if an entry does, and a map if a key does. Case counts in a path, but not in a pattern.
 */
export class DataMatcher {
  /** One for each tail of the expression that has been tried. */
  private readonly tests = new Map<string, TextTest>();

  constructor(private readonly compile: (pattern: string) => TextTest) {}

  matches(data: Lookup, expression: string, delimiter: string): boolean {
    const segments = expression.split(delimiter);
    for (let split = segments.length - 1; split > 0; split--) {
      const anyKey = split === 1 && segments[0] === "*";
      const value = anyKey ? data.all() : valueAt(data, segments.slice(0, split));
      const pattern = anyKey ? expression : segments.slice(split).join(delimiter);
      if (value !== undefined && this.valueMatches(value, pattern)) return true;
    }
    return false;
  }

  private valueMatches(value: Value, pattern: string): boolean {
    if (isMap(value)) return value.size > 0 && this.mapMatches(value, pattern);
    if (!isList(value)) return this.textMatches(value, pattern);
    return value.some((entry) => (isMap(entry) && this.mapMatches(entry, pattern)) || this.textMatches(entry, pattern));
  }

  private mapMatches(map: ValueMap, written: string): boolean {
    const atAnyDepth = written.startsWith("*:");
    const pattern = atAnyDepth ? written.slice(2) : written;
    if (pattern === "*" || map.has(pattern)) return true;
    if (Array.from(map.keys()).some((key) => this.textMatches(key, pattern))) return true;
    // Salt forgets a custom delimiter here.
    if (this.matches(lookupOf(map), pattern, ":")) return true;
    if (!atAnyDepth) return false;
    return Array.from(map.values()).some((value) => {
      if (isMap(value)) return this.mapMatches(value, pattern);
      return (isList(value) ? value : [value]).some((entry) => this.textMatches(entry, pattern));
    });
  }

  private textMatches(value: Value, pattern: string): boolean {
    const test = this.tests.get(pattern) ?? this.compile(pattern.toLowerCase());
    this.tests.set(pattern, test);
    return test(pythonStr(known(value)).toLowerCase());
  }
}
