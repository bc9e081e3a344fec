import { structuredPatch } from "diff";

/** Past this many edits the shortest account takes long to find, and the file has as good as been replaced. */
const MOST_EDITS = 2000;
const CONTEXT_LINES = 3;

/** A file's text, and what may be printed in place of each of its lines. */
export interface ShownText {
  readonly real: string;
  readonly shown: readonly string[];
}

function replacedWhole(before: ShownText, after: ShownText): string[] {
  const linesOf = ({ real, shown }: ShownText): readonly string[] =>
    real === "" || real.endsWith("\n") ? shown.slice(0, real.split("\n").length - 1) : shown;
  const [old, now] = [linesOf(before), linesOf(after)];
  const range = ({ length }: readonly string[]): string => `${Math.min(1, length)},${length}`;
  return [`@@ -${range(old)} +${range(now)} @@`, ...old.map((line) => `-${line}`), ...now.map((line) => `+${line}`)];
}

/**
 * The hunks of a unified diff. The real texts are compared and the shown lines are printed, so a line in which only a
 * secret changes is still listed.
 */
export function unifiedDiff(before: ShownText, after: ShownText): string[] {
  const options = { context: CONTEXT_LINES, maxEditLength: MOST_EDITS };
  const patch = structuredPatch("", "", before.real, after.real, undefined, undefined, options);
  if (patch === undefined) return replacedWhole(before, after);
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => {
    let [oldIndex, newIndex] = [oldStart - 1, newStart - 1];
    const shown = lines.map((line) => {
      if (line.startsWith("-")) return `-${before.shown[oldIndex++]}`;
      if (line.startsWith("+")) return `+${after.shown[newIndex++]}`;
      if (!line.startsWith(" ")) return line;
      const [old, now] = [before.shown[oldIndex++], after.shown[newIndex++]];
      // Only one side may know that a line which both have holds a secret.
      return ` ${now === line.slice(1) ? old : now}`;
    });
    // An empty range is numbered by the line before it.
    const range = (start: number, length: number): string => `${length === 0 ? start - 1 : start},${length}`;
    return [`@@ -${range(oldStart, oldLines)} +${range(newStart, newLines)} @@`, ...shown];
  });
}
