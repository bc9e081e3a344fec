import type { SourceFile } from "../../base/diagnostics/source.js";
import { fault } from "../../base/diagnostics/tree-error.js";

/**
 * Throws a `TreeError` if git has left both sides of a merge in a file. To Jinja the markers are text, so it would run
 * one side after the other. All three must be there, since a line of `=` alone underlines many a heading.
 */
export function refuseMergeConflict(source: SourceFile): void {
  const opening = source.text.search(/^<{7,}(?: |$)/m);
  const divider = opening < 0 ? -1 : source.text.slice(opening).search(/^={7,}$/m);
  if (divider < 0 || !/^>{7,}(?: |$)/m.test(source.text.slice(opening + divider))) return;
  const help = "keep one side of the conflict, and delete the three markers";
  throw fault("merge-conflict", "the file holds merge-conflict markers", [source.position(opening, opening + 7)], help);
}
