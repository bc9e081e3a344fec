import type { Definitions } from "../../../jinja/python/builtins.js";
import { lower } from "../../../jinja/python/characters.js";
import { equals } from "../../../jinja/python/comparison.js";
import { changing, fillDict, newDict, setItem } from "../../../jinja/python/container-methods.js";
import { checkListLength, spend } from "../../../jinja/python/fuel.js";
import { itemOf } from "../../../jinja/python/members.js";
import { type Dict, NO_NAMED, type PyValue, truthy } from "../../../jinja/python/objects.js";
import { asDict, iterate, toList } from "../../../jinja/python/sequences.js";
import { asText } from "../../../jinja/python/text.js";
import { split } from "../../../jinja/python/text-methods.js";
import { wrongType } from "../../../jinja/python/undefined.js";

/** Gives what a key should hold, from what it holds now (None if nothing) and the filter's argument. */
type DictChange = (old: PyValue, value: PyValue) => PyValue;

function dictOf(fields: Readonly<Record<string, PyValue>>): Dict {
  return fillDict(newDict(), [], new Map(Object.entries(fields)));
}

/** A filter that changes one path of a dict in place, and makes a dict of each step on the way that is not one. */
function atPath(change: DictChange): (root: PyValue, ...args: PyValue[]) => PyValue {
  return (root, path = null, value = null, delimiter = ":") => {
    const segments = split(asText(path), delimiter, -1);
    const last = segments.pop() ?? "";
    let holder = asDict(root);
    for (const segment of segments) {
      const held = itemOf(holder, segment);
      const child = held instanceof Map ? held : newDict();
      if (child !== held) setItem(changing(holder), segment, child);
      holder = child;
    }
    const changed = change(itemOf(holder, last) ?? null, value);
    setItem(changing(holder), last, changed);
    return root;
  };
}

function extended(old: PyValue, entries: readonly PyValue[]): PyValue[] {
  const list = old ?? [];
  if (!Array.isArray(list)) wrongType("a list", list);
  checkListLength(list.length + entries.length);
  changing(list);
  for (const entry of entries) list.push(entry);
  return list;
}

function compareDicts(before: PyValue, after: PyValue): Dict {
  const [old, fresh] = [asDict(before), asDict(after)];
  const changes = newDict();
  for (const [key, value] of fresh) {
    spend(2);
    const earlier = itemOf(old, key);
    if (earlier === undefined) setItem(changes, key, dictOf({ old: "", new: value }));
    else if (!equals(earlier, value)) setItem(changes, key, dictOf({ old: earlier, new: value }));
  }
  for (const [key, value] of old) {
    if (itemOf(fresh, key) === undefined) setItem(changes, key, dictOf({ new: "", old: value }));
  }
  return changes;
}

function toEntries(data: PyValue): Dict[] {
  const pairs = Array.isArray(data) ? data.entries() : asDict(data);
  return Array.from<[PyValue, PyValue], Dict>(pairs, ([key, value]) => dictOf({ key, value }));
}

/** The case of `key`, `name` and `value` does not count, and an entry whose key is false is dropped. */
function fromEntries(entries: PyValue): Dict {
  const dict = newDict();
  for (const entry of iterate(entries)) {
    const fields = new Map(Array.from(asDict(entry), ([name, value]) => [lower(asText(name)), value]));
    const key = [fields.get("key") ?? null, fields.get("name") ?? null].find(truthy);
    if (key !== undefined) setItem(dict, key, fields.get("value") ?? null);
  }
  return dict;
}

export const DICT_FILTERS: Definitions<PyValue> = {
  "append_dict_key_value(keys, value, delimiter?, ordered_dict?)": atPath((old, value) => extended(old, [value])),
  "compare_dicts(new)": compareDicts,
  "extend_dict_key_value(keys, value, delimiter?, ordered_dict?)": atPath((old, value) => extended(old, toList(value))),
  "from_entries()": fromEntries,
  "set_dict_key_value(keys, value, delimiter?, ordered_dict?)": atPath((_, value) => value),
  "to_entries()": toEntries,
  "update_dict_key_value(keys, value, delimiter?, ordered_dict?)": atPath((old, value) =>
    fillDict(changing(asDict(old ?? newDict())), [value], NO_NAMED),
  ),
};
