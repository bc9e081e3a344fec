/**
 * Salt's YAML renderer makes `OrderedDict`s, so a state's `context` is of that class, while the pillar and `import_yaml`
 * give plain dicts. A template can tell them apart in one way: the `yaml` filter sorts only a plain dict's keys.
 */

import { Annotation } from "../../base/values/annotation.js";
import type { Dict, PyValue } from "../../jinja/python/objects.js";

class Ordered extends Annotation {
  readonly #isOrdered = true;

  static has(dict: Dict): boolean {
    return #isOrdered in dict;
  }
}

export function isOrdered(dict: Dict): boolean {
  return Ordered.has(dict);
}

/** For a dict that is not one yet. */
export function asOrdered(dict: Dict): Dict {
  new Ordered(dict);
  return dict;
}

/** Takes every dict in the value for an `OrderedDict`. */
export function markOrdered(value: PyValue): void {
  if (Array.isArray(value)) value.forEach(markOrdered);
  else if (value instanceof Map && !isOrdered(value)) asOrdered(value).forEach(markOrdered);
}
