import type { Definitions } from "./builtins.js";
import { dictKey, equals, sortedBy } from "./comparison.js";
import { checkListLength, currentMeter, fail, spend } from "./fuel.js";
import { asInteger } from "./numbers.js";
import { type Dict, DictView, type Named, type PyValue, Tuple, truthy } from "./objects.js";
import { iterate, toList, unpack } from "./sequences.js";
import { repr } from "./text.js";
import { Undefined } from "./undefined.js";

/** Every change to a list or dict that a template already holds goes through this. */
export function changing<Container extends object>(container: Container): Container {
  currentMeter().willChange(container);
  return container;
}

export function newDict(): Dict {
  spend(8);
  return new Map();
}

export function setItem(dict: Dict, key: PyValue, value: PyValue): void {
  spend(2);
  dict.set(dictKey(dict, key), value);
}

/** Python's `dict.update`. */
export function fillDict(dict: Dict, args: readonly PyValue[], named: Named): Dict {
  if (args.length > 1) fail("a dict takes at most one positional argument");
  for (const source of args) {
    if (source instanceof Undefined) source.fail();
    currentMeter().mergedInto(dict, source);
    if (source instanceof Map) for (const [key, value] of source) setItem(dict, key, value);
    else for (const pair of iterate(source)) setItem(dict, ...(unpack(pair, 2) as [PyValue, PyValue]));
  }
  for (const [key, value] of named) setItem(dict, key, value);
  return dict;
}

function indexOf(
  entries: readonly PyValue[],
  wanted: PyValue,
  start: PyValue = 0,
  stop: PyValue = entries.length,
): number {
  const position = (bound: PyValue): number => asInteger(bound) + (asInteger(bound) < 0 ? entries.length : 0);
  const end = Math.min(entries.length, position(stop));
  for (let index = Math.max(0, position(start)); index < end; index++) {
    if (equals(entries[index] ?? null, wanted)) return index;
  }
  fail("the list does not hold that entry", 'test with "in" first');
}

/** Python's methods that change a list give `None`. */
function splice(list: PyValue[], start: number, removed: number, added: readonly PyValue[]): null {
  const tail = changing(list).splice(start).slice(removed);
  checkListLength(list.length + added.length + tail.length);
  spend((added.length + tail.length) >> 2);
  for (const entry of added) list.push(entry);
  for (const entry of tail) list.push(entry);
  return null;
}

export const SEQUENCE_METHODS: Definitions<readonly PyValue[]> = {
  "count(value)": (entries, wanted) => entries.filter((entry) => equals(entry, wanted)).length,
  "index(value, start?, stop?)": indexOf,
};

export const LIST_METHODS: Definitions<PyValue[]> = {
  "append(object)": (list, entry) => splice(list, list.length, 0, [entry]),
  "clear()": (list) => splice(list, 0, list.length, []),
  "copy()": (list) => {
    currentMeter().opened(list);
    return toList(list);
  },
  "extend(iterable)": (list, items) => {
    currentMeter().opened(items);
    return splice(list, list.length, 0, toList(items));
  },
  "insert(index, object)": (list, index, entry) => splice(list, asInteger(index), 0, [entry]),
  "pop(index?)": (list, index = -1) => {
    const entry = list.at(asInteger(index));
    if (entry === undefined) fail("the list has no entry to pop at that index");
    splice(list, asInteger(index), 1, []);
    return entry;
  },
  "remove(value)": (list, entry) => splice(list, indexOf(list, entry), 1, []),
  "reverse()": (list) => splice(list, 0, list.length, [...list].reverse()),
  sort: {
    variadic: (list, args, named) => {
      if (args.length > 0 || named.size > (named.has("reverse") ? 1 : 0)) {
        fail('"sort" takes only reverse=', "to sort by a key, use the filter: | sort(attribute=...)");
      }
      const sorted = sortedBy(list, (entry) => entry, truthy(named.get("reverse") ?? false));
      return splice(list, 0, list.length, sorted);
    },
  },
};

function viewOf(type: DictView["type"], dict: Dict): DictView {
  currentMeter().opened(dict);
  return new DictView(type, dict);
}

export const DICT_METHODS: Definitions<Dict> = {
  "clear()": (dict) => {
    changing(dict).clear();
    return null;
  },
  "copy()": (dict) => fillDict(newDict(), [dict], new Map()),
  "fromkeys(iterable, value?)": (_, keys, value = null) => {
    const dict = newDict();
    for (const key of iterate(keys)) setItem(dict, key, value);
    return dict;
  },
  "get(key, default?)": (dict, key, fallback = null) => {
    const value = dict.get(dictKey(dict, key));
    currentMeter().lookedUp(dict, key, value);
    return value === undefined ? fallback : value;
  },
  "items()": (dict) => viewOf("dict_items", dict),
  "keys()": (dict) => viewOf("dict_keys", dict),
  "pop(key, default?)": (dict, key, fallback?: PyValue) => {
    const value = dict.get(dictKey(dict, key));
    currentMeter().lookedUp(dict, key, value);
    if (value === undefined) {
      return fallback === undefined ? fail("the dict has no such key to pop", `the key is ${repr(key)}`) : fallback;
    }
    changing(dict).delete(dictKey(dict, key));
    return value;
  },
  "popitem()": (dict) => {
    spend(dict.size);
    const last = Array.from(dict).at(-1) ?? fail("the dict is empty");
    changing(dict).delete(last[0]);
    return new Tuple(last);
  },
  "setdefault(key, default?)": (dict, key, fallback = null) => {
    const value = dict.get(dictKey(dict, key));
    currentMeter().lookedUp(dict, key, value);
    if (value !== undefined) return value;
    setItem(changing(dict), key, fallback);
    return fallback;
  },
  update: {
    variadic: (dict, args, named) => {
      fillDict(changing(dict), args, named);
      return null;
    },
  },
  "values()": (dict) => viewOf("dict_values", dict),
};
