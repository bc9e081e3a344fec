import { didYouMean } from "../diagnostics/suggest.js";
import { fault, TreeError } from "../diagnostics/tree-error.js";
import type { NodeInputs, Request } from "../engine/engine.js";
import { globRegex } from "../values/glob.js";
import { childAt, splitPath } from "../values/path.js";
import { pythonStr } from "../values/python.js";
import { isMap, type Value } from "../values/value.js";

/** The grains and pillar to resolve each node of a fleet with. */
export type InputsOf = (id: string) => NodeInputs;

/** The ids that a glob matches, or all of them. Throws a `TreeError` where an empty answer would hide a mistake. */
export function selectNodes(request: Request, glob?: string): readonly string[] {
  const all = request.nodeIds();
  const faults = request.indexFaults();
  if (all.length === 0 && faults.length > 0) throw new TreeError(faults);
  if (glob === undefined) return all;
  const pattern = globRegex(glob);
  const ids = all.filter((id) => pattern.test(id));
  if (ids.length === 0)
    throw fault("node-not-found", `no node matches "${glob}"`, [], request.tree.nodes().suggest(glob));
  return ids;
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
