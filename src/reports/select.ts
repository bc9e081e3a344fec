import { type Diagnostic, diagnostic } from "../base/diagnostics/diagnostic.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { fault } from "../base/diagnostics/tree-error.js";
import { childAt, splitPath } from "../base/values/path.js";
import { pythonStr } from "../base/values/python.js";
import { isMap, type Value } from "../base/values/value.js";
import type { Request } from "../workspace/request.js";

/** A warning where the fleet is empty only because the dialect's nodes have no files. */
export function noMinions(request: Request): Diagnostic[] {
  if (request.settings.nodesDir !== undefined || request.nodeIds().length > 0) return [];
  const help = "name them with --ids or --grains-by-node";
  return [diagnostic("warning", "node-not-found", "a plain pillar does not list its minions", [], help)];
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
