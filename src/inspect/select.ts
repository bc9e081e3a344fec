import { didYouMean } from "../diagnostics/suggest.js";
import { fault } from "../diagnostics/tree-error.js";
import { Fleet } from "../engine/fleet.js";
import type { Request } from "../engine/request.js";
import { childAt, splitPath } from "../values/path.js";
import { pythonStr } from "../values/python.js";
import { isMap, type Value } from "../values/value.js";

export type { InputsOf } from "../engine/request.js";

export function selectNodes(request: Request, glob?: string): readonly string[] {
  return new Fleet(request, { glob }).requireListed().ids;
}

/** The value at `a:b`. Throws a `TreeError` when there is none. */
export function selectKey(data: Value, key: string, id: string): Value {
  const segments = splitPath(key);
  let value = data;
  for (const [index, segment] of segments.entries()) {
    const child = childAt(value, segment);
    if (child === undefined) {
      const before = segments
        .slice(0, index)
        .map((name) => `${name}:`)
        .join("");
      const paths = isMap(value) ? Array.from(value.keys(), (name) => before + pythonStr(name)) : [];
      const help =
        key.includes(".") && index === 0 ? 'the parts of a key are joined by ":"' : didYouMean(before + segment, paths);
      throw fault("key-not-found", `${id || "the result"} has no key "${before}${segment}"`, [], help);
    }
    value = child;
  }
  return value;
}
