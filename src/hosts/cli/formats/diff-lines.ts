import { diffArrays } from "diff";
import { printable } from "../../../base/diagnostics/render.js";
import { isList, type Value } from "../../../base/values/value.js";
import { trimAlike } from "../../../reports/diff/compare.js";
import type { Edit } from "../../../reports/diff/difference.js";
import { toYaml } from "../../../yaml/write.js";
import { count } from "./words.js";

const LINES_A_VALUE = 30;
/** Past this many edits, the shortest account takes long to find and is no easier to read. */
const MOST_EDITS = 60;

const VERBS = { added: "is added", removed: "is removed", changed: "changes", reordered: "changes its order" };

export function verbOf(edit: Edit<Value>): string {
  if (edit.kind !== "entries") return VERBS[edit.kind];
  const clause = (verb: string, { length }: readonly Value[]): string[] =>
    length === 0 ? [] : [`${verb} ${length === 1 ? "one entry" : `${length} entries`}`];
  return [...clause("gains", edit.gained), ...clause("loses", edit.lost)].join(" and ");
}

export function shortened(lines: readonly string[], most: number = LINES_A_VALUE): string[] {
  return lines.length > most
    ? [...lines.slice(0, most), `  and ${count(lines.length - most, "more line")}`]
    : [...lines];
}

/** Each text may hold several lines. */
function signed(sign: string, texts: readonly string[]): string[] {
  return shortened(texts.flatMap((text) => text.split("\n")).map((line) => `${sign} ${printable(line)}`));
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
export function linesOf(change: Edit<Value>): string[] {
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
