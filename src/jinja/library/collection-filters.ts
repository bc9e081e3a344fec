import { arithmetic } from "../python/arithmetic.js";
import type { Definitions } from "../python/builtins.js";
import { dictKey, equals, order, sortedBy } from "../python/comparison.js";
import { currentMeter, fail, joinText, spend } from "../python/fuel.js";
import { attributeOf, itemOf, missingMember } from "../python/members.js";
import { asInteger } from "../python/numbers.js";
import { type Dict, DictView, type PyValue, Range, Stream, Tuple, truthy, unmarked } from "../python/objects.js";
import { asDict, entryAt, iterate, lengthOf, slice, toList } from "../python/sequences.js";
import { asText, str } from "../python/text.js";
import { absent, Undefined, wrongType } from "../python/undefined.js";
import { attributeGetter, sortKey } from "./attribute-path.js";

function length(value: PyValue): number {
  return lengthOf(value) ?? wrongType("something with a length", value);
}

function orAbsent(item: PyValue | undefined, filter: string): PyValue {
  return item === undefined ? absent(`"${filter}" of an empty sequence is undefined`) : item;
}

function extreme(
  filter: "min" | "max",
  value: PyValue,
  caseSensitive: PyValue = false,
  attribute: PyValue = null,
): PyValue {
  const getKey = sortKey(attributeGetter(attribute), caseSensitive);
  let best: { readonly item: PyValue; readonly key: PyValue } | undefined;
  for (const item of iterate(value)) {
    const key = getKey(item);
    if (best === undefined || order(key, best.key) * (filter === "min" ? -1 : 1) > 0) best = { item, key };
  }
  return orAbsent(best?.item, filter);
}

function* batches(value: PyValue, size: PyValue, fill: PyValue): Generator<PyValue> {
  let batch: PyValue[] = [];
  for (const item of iterate(value)) {
    if (equals(batch.length, size)) {
      yield batch;
      batch = [];
    }
    batch.push(item);
  }
  if (batch.length === 0) return;
  yield fill === null ? batch : arithmetic("+", batch, arithmetic("*", [fill], asInteger(size) - batch.length));
}

function* columns(value: PyValue, count: PyValue, fill: PyValue): Generator<PyValue> {
  const items = toList(value);
  const total = asInteger(count) || fail("division by zero");
  const [size, longer] = [Math.floor(items.length / total), items.length % total];
  const start = (index: number): number => index * size + Math.min(index, longer);
  for (let index = 0; index < total; index++) {
    spend(2);
    yield items.slice(start(index), start(index + 1)).concat(fill !== null && index >= longer ? [fill] : []);
  }
}

function* unique(value: PyValue, caseSensitive: PyValue, attribute: PyValue): Generator<PyValue> {
  const getKey = sortKey(attributeGetter(attribute), caseSensitive);
  const seen: Dict = new Map();
  for (const item of iterate(value)) {
    const key = dictKey(seen, getKey(item));
    if (seen.has(key)) continue;
    seen.set(key, null);
    yield item;
  }
}

function* pairs(value: PyValue): Generator<PyValue> {
  if (!(value instanceof Undefined)) yield* new DictView("dict_items", asDict(value)).items();
}

function groupBy(
  value: PyValue,
  attribute: PyValue,
  fallback: PyValue = null,
  caseSensitive: PyValue = false,
): PyValue {
  const getter = attributeGetter(attribute, fallback);
  const getKey = sortKey(getter, caseSensitive);
  const groups: Tuple[] = [];
  let members: PyValue[] = [];
  for (const item of sortedBy(toList(value), getKey)) {
    if (members.length === 0 || !equals(getKey(members[0] ?? null), getKey(item))) {
      spend(16);
      members = [];
      groups.push(new Tuple([getter(item), members], ["grouper", "list"]));
    }
    members.push(item);
  }
  return groups;
}

export const COLLECTION_FILTERS: Definitions<PyValue> = {
  "attr(name)": (value, name) => {
    const attribute = attributeOf(value, asText(name));
    return attribute === undefined ? missingMember(value, name, () => 'the attribute given to "attr"') : attribute;
  },
  "batch(linecount, fill_with?)": (value, size, fill = null) => new Stream(batches(value, size, fill)),
  "count|length()": length,
  "d|default(default_value?, boolean?)": (value, fallback = "", ifFalse = false) =>
    value instanceof Undefined || (truthy(ifFalse) && !truthy(value)) ? fallback : value,
  "dictsort(case_sensitive?, by?, reverse?)": (value, caseSensitive = false, by = "key", reverse = false) => {
    if (by !== "key" && by !== "value") fail('"dictsort" sorts by "key" or "value"');
    const getKey = sortKey(attributeGetter(by === "key" ? 0 : 1), caseSensitive);
    return sortedBy(toList(new DictView("dict_items", asDict(value))), getKey, truthy(reverse));
  },
  "first()": (value) => orAbsent(iterate(value).next().value, "first"),
  "groupby(attribute, default?, case_sensitive?)": groupBy,
  "items()": (value) => new Stream(pairs(value)),
  "join(d?, attribute?)": (value, separator = "", attribute = null) => {
    const getter = attributeGetter(attribute);
    return joinText(iterate(value), str(separator), (item) => str(getter(item)));
  },
  "last()": (value) => {
    const last = length(value) === 0 ? undefined : entryAt(value, -1);
    return orAbsent(last === undefined ? toList(value).at(-1) : last, "last");
  },
  "list()": toList,
  "max(case_sensitive?, attribute?)": (value, caseSensitive, attribute) =>
    extreme("max", value, caseSensitive, attribute),
  "min(case_sensitive?, attribute?)": (value, caseSensitive, attribute) =>
    extreme("min", value, caseSensitive, attribute),
  "random()": (value) => {
    currentMeter().isVolatile = true;
    if (length(value) === 0) return orAbsent(undefined, "random");
    const item = itemOf(value, Math.floor(Math.random() * length(value)));
    return item === undefined ? wrongType("text or a list", value) : item;
  },
  "reverse()": (value) => {
    if (typeof unmarked(value) === "string") return slice(value, [null, null, -1]);
    if (value instanceof Range) return new Stream(iterate(slice(value, [null, null, -1])));
    const reversed = toList(value).reverse();
    return value instanceof Stream ? reversed : new Stream(reversed.values());
  },
  "slice(slices, fill_with?)": (value, count, fill = null) => new Stream(columns(value, count, fill)),
  "sort(reverse?, case_sensitive?, attribute?)": (value, reverse = false, caseSensitive = false, attribute = null) => {
    const paths = typeof attribute === "string" ? attribute.split(",") : [attribute];
    const getters = paths.map((path) => sortKey(attributeGetter(path), caseSensitive));
    return sortedBy(toList(value), (item) => getters.map((getKey) => getKey(item)), truthy(reverse));
  },
  "sum(attribute?, start?)": (value, attribute = null, start = 0) => {
    if (typeof unmarked(start) === "string") fail('"sum" cannot add text', 'use "join"');
    const getter = attributeGetter(attribute);
    let total = start;
    for (const item of iterate(value)) total = arithmetic("+", total, getter(item));
    return total;
  },
  "unique(case_sensitive?, attribute?)": (value, caseSensitive = false, attribute = null) =>
    new Stream(unique(value, caseSensitive, attribute)),
};
