import { Float } from "../../../base/values/value.js";
import { arithmetic } from "../../../jinja/python/arithmetic.js";
import type { Definitions } from "../../../jinja/python/builtins.js";
import { lower } from "../../../jinja/python/characters.js";
import { contains, isHashable, sortedBy } from "../../../jinja/python/comparison.js";
import { checkListLength, fail, spend, unsupported, visit } from "../../../jinja/python/fuel.js";
import { dumpJson } from "../../../jinja/python/json.js";
import { attributeOf } from "../../../jinja/python/members.js";
import { asFloat, asInteger } from "../../../jinja/python/numbers.js";
import {
  type Dict,
  Markup,
  type Named,
  PythonObject,
  type PyValue,
  Tuple,
  truthy,
  unmarked,
} from "../../../jinja/python/objects.js";
import { itemsOf, iterate, toList } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import { traverseOr } from "../traverse.js";

/** A test for membership that is quick for text, which most entries are. */
class Members {
  private readonly texts = new Set<string>();
  private readonly others: PyValue[] = [];

  constructor(items: Iterable<PyValue> = []) {
    for (const item of items) this.add(item);
  }

  add(item: PyValue): void {
    const plain = unmarked(item);
    if (typeof plain === "string") this.texts.add(plain);
    else this.others.push(plain);
  }

  has(item: PyValue): boolean {
    const plain = unmarked(item);
    spend(typeof plain === "string" ? 2 + (plain.length >> 2) : 0);
    return typeof plain === "string" ? this.texts.has(plain) : contains(this.others, plain);
  }
}

function membership(container: PyValue): (item: PyValue) => boolean {
  if (!Array.isArray(container)) return (item) => contains(container, item);
  const members = new Members(iterate(container));
  return (item) => members.has(item);
}

/** Salt works on lists in order, but makes a set, which has no order, when neither side is a list or a dict. */
export function distinct(
  left: PyValue,
  right: PyValue,
  items: PyValue,
  keep: (item: PyValue) => boolean = () => true,
): PyValue[] {
  const hashable = (side: PyValue): boolean => side instanceof Tuple || isHashable(side);
  if (hashable(left) && hashable(right)) {
    unsupported("a set, which this filter makes unless it is given a list,", 'add "| list"');
  }
  const seen = new Members();
  return toList(items).filter((item) => {
    if (!keep(item) || seen.has(item)) return false;
    seen.add(item);
    return true;
  });
}

function flatten(value: PyValue, levels: number, keepNulls: boolean, depth: number, flat: PyValue[]): PyValue[] {
  visit(depth);
  for (const item of iterate(value)) {
    if (!keepNulls && (item === null || item === "None" || item === "null")) continue;
    const nested = typeof unmarked(item) !== "string" && itemsOf(item) !== undefined;
    if (nested && depth < levels) flatten(item, levels, keepNulls, depth + 1, flat);
    else checkListLength(flat.push(item));
  }
  return flat;
}

function compareLists(old: PyValue, fresh: PyValue): Dict {
  const lacking = (items: PyValue, other: PyValue): PyValue[] => {
    const inOther = membership(other);
    return toList(items).filter((item) => !inOther(item));
  };
  const changes: [string, PyValue[]][] = [
    ["new", lacking(fresh, old)],
    ["old", lacking(old, fresh)],
  ];
  return new Map(changes.filter(([, items]) => items.length > 0));
}

/** Salt gives None for a method that is not there. */
function callMethod(owner: PyValue, [name, ...args]: readonly PyValue[], named: Named): PyValue {
  const method = attributeOf(owner, asText(name ?? null));
  if (method === undefined) return null;
  return method instanceof PythonObject && method.call
    ? method.call(args, named)
    : fail("the attribute is not a method");
}

export const COLLECTION_FILTERS: Definitions<PyValue> = {
  "avg()": (value) => {
    if (!Array.isArray(value)) return new Float(asFloat(value));
    const sum = toList(value).reduce((total: PyValue, item) => arithmetic("+", total, item), 0);
    return arithmetic("/", sum, value.length);
  },
  "compare_lists(new)": compareLists,
  "difference(lst2)": (left, right) => {
    const inRight = membership(right);
    return distinct(left, right, left, (item) => !inRight(item));
  },
  "exactly_n_true(amount?)": (value, amount = 1) => toList(value).filter(truthy).length === asInteger(amount),
  "exactly_one_true()": (value) => toList(value).filter(truthy).length === 1,
  "flatten(levels?, preserve_nulls?)": (value, levels = null, keepNulls = false) =>
    flatten(value, levels === null ? Infinity : asInteger(levels), truthy(keepNulls), 0, []),
  "intersect(lst2)": (left, right) => distinct(left, right, left, membership(right)),
  "is_iter()": (value) => typeof unmarked(value) !== "string" && itemsOf(value) !== undefined,
  "is_list()": (value) => Array.isArray(value),
  "json(sort_keys?, indent?)": (value, sortKeys = true, indent = null) =>
    new Markup(dumpJson(value, truthy(sortKeys), indent)),
  method_call: { variadic: callMethod },
  "sequence()": (value) => (Array.isArray(value) || value instanceof Tuple || value instanceof Map ? value : [value]),
  "sorted_ignorecase()": (value) => sortedBy(toList(value), (item) => lower(asText(item))),
  "substring_in_list(list_to_search)": (value, texts) => toList(texts).some((text) => contains(text, value)),
  "symmetric_difference(lst2)": (left, right) => {
    const [inLeft, inRight] = [membership(left), membership(right)];
    return distinct(left, right, arithmetic("+", left, right), (item) => !(inLeft(item) && inRight(item)));
  },
  "traverse(key, default?, delimiter?)": traverseOr,
  "union(lst2)": (left, right) => distinct(left, right, arithmetic("+", left, right)),
};
