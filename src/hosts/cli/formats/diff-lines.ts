import { diffArrays } from "diff";
import { printable } from "../../../base/diagnostics/render.js";
import { isList, type Value } from "../../../base/values/value.js";
import { type Change, trimAlike } from "../../../reports/diff/compare.js";
import { toYaml } from "../../../yaml/write.js";
import { count } from "./words.js";

const LINES_A_VALUE = 30;
/** Past this many edits, the shortest account takes long to find and is no easier to read. */
const MOST_EDITS = 60;

/** Each text may hold several lines. */
function signed(sign: string, texts: readonly string[]): string[] {
  const lines = texts.flatMap((text) => text.split("\n"));
  const shown = lines.slice(0, LINES_A_VALUE).map((line) => `${sign} ${printable(line)}`);
  return lines.length > shown.length ? [...shown, `  and ${count(lines.length - shown.length, "more line")}`] : shown;
}

function yaml(value: Value): string {
  return toYaml(value).trimEnd();
}

/** An entry of several lines gets a dash, so that two maps do not read as one. */
function entry(value: Value): string {
  return yaml(value).includes("\n") ? yaml([value]) : yaml(value);
}

/** The fewest removals and additions that lead from one sequence to the other. */
function shortestEdit(before: string[], after: string[]): string[] {
  const runs = diffArrays(before, after, { maxEditLength: MOST_EDITS });
  if (runs === undefined) return [...signed("-", before), ...signed("+", after)];
  return runs.flatMap(({ added, removed, value }) => {
    if (added || removed) return signed(added ? "+" : "-", value);
    return signed(" ", value.length > 3 ? [...value.slice(0, 1), "...", ...value.slice(-1)] : value);
  });
}

/** A change's values as printable lines, each opened by `-`, `+` or a space. */
export function linesOf(change: Change): string[] {
  if (change.kind === "entries")
    return [...signed("-", change.lost.map(entry)), ...signed("+", change.gained.map(entry))];
  if (change.kind === "added") return signed("+", [yaml(change.after)]);
  if (change.kind === "removed") return signed("-", [yaml(change.before)]);
  const { before, after } = change;
  // Only what stands for a value can be the same on both sides.
  if (before === after) return [`  ${String(before)}`];
  if (isList(before) && isList(after)) return shortestEdit(before.map(entry), after.map(entry));
  if (typeof before === "string" && typeof after === "string" && /\n./s.test(before) && /\n./s.test(after)) {
    const [from, to] = trimAlike(before.split("\n"), after.split("\n"));
    return shortestEdit(from, to);
  }
  return [...signed("-", [yaml(before)]), ...signed("+", [yaml(after)])];
}
