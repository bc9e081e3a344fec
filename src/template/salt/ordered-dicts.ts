/**
 * Salt's YAML renderer makes `OrderedDict`s, so a state's `context` is of that class, while the pillar and `import_yaml`
 * give plain dicts. A template can tell them apart in one way: the `yaml` filter sorts only a plain dict's keys.
 */

import type { Dict, PyValue } from "../../jinja/python/objects.js";

const ordered = new WeakSet<Dict>();

export function isOrdered(dict: Dict): boolean {
  return ordered.has(dict);
}

export function asOrdered(dict: Dict): Dict {
  ordered.add(dict);
  return dict;
}

/** Takes every dict in the value for an `OrderedDict`. */
export function markOrdered(value: PyValue): void {
  if (Array.isArray(value)) value.forEach(markOrdered);
  else if (value instanceof Map && !ordered.has(value)) asOrdered(value).forEach(markOrdered);
}
