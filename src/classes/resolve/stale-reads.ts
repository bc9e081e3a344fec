import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import { equal } from "../../base/values/equality.js";
import { keyIn } from "../../base/values/keys.js";
import { joinPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { isList, isMap, isScalar, type Key, Opaque, type Value, type ValueMap } from "../../base/values/value.js";
import type { ClassHierarchy } from "../walk/hierarchy.js";

/** What a template saw, or would have seen, at the path. */
function valueAtKeys(root: ValueMap, path: readonly Key[]): Value | undefined {
  let value: Value | undefined = root;
  for (const key of path) {
    if (isMap(value)) value = value.get(keyIn(value, key));
    else value = isList(value) && typeof key === "number" ? value.at(key) : undefined;
  }
  return value;
}

/** A template sees references as they are written, and such a value reaches the result by the reference. */
function cannotBeJudged(value: Value): boolean {
  if (value instanceof Opaque) return value.reason !== "secret";
  if (typeof value === "string") return /\$[{<[]/.test(value);
  return !isScalar(value) && [...value.values()].some(cannotBeJudged);
}

/**
 * A note for each value that a template read from `pillar`, and that a later file changed.
 * `positionsAt` gives the line that set the final value.
 */
export function staleReads(
  { visits }: ClassHierarchy,
  pillars: ValueMap,
  positionsAt: (path: readonly string[]) => Position[],
): Diagnostic[] {
  const notes: Diagnostic[] = [];
  for (const { document } of visits) {
    for (const { path, value, position } of document.rendering?.pillarReads ?? []) {
      const final = valueAtKeys(pillars, path);
      // With no final value, it came from Salt's own pillar. The whole of `pillar` always grows.
      if (final === undefined || path.length === 0 || cannotBeJudged(final)) continue;
      if (value !== undefined && (equal(value, final) || cannotBeJudged(value))) continue;
      const setter = positionsAt(path.map(pythonStr));
      // A file that reads a value to set it anew, or to give it a default, means what it does.
      if (setter[0]?.file === document.file) continue;
      const message = `a template reads "${joinPath(path)}" before a later file ${value === undefined ? "sets" : "changes"} it`;
      const positions = [position, ...setter.map((each) => ({ ...each, label: "the final value" }))];
      const help = "a template sees only the files read before it; a reference gives the final value";
      notes.push(diagnostic("note", "stale-read", message, positions, help));
    }
  }
  return notes;
}
