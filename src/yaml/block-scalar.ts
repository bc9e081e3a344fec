import type { CST } from "yaml";

/**
 * A `|` or `>` block's text, as libyaml reads it. `yaml` ends one with a newline even where the file stops without one,
 * as it does once Jinja has dropped it, and loses lines that hold only spaces.
 */
export function blockScalar({ offset, indent: outer }: CST.BlockScalar, file: string): string {
  const start = file.indexOf("\n", offset) + 1;
  if (start === 0) return "";
  const header = /^\S*/.exec(file.slice(offset, start))?.[0] ?? "";
  const step = /\d/.exec(header)?.[0];
  const indent = step === undefined ? Math.max(outer + 1, widestLeadingMargin(file, start)) : outer + Number(step);
  let text = "";
  let lineEnd = "";
  let emptyLines = "";
  let folds = false;
  for (let at = start, end = 0; at < file.length; at = end + 1) {
    end = file.includes("\n", at) ? file.indexOf("\n", at) : file.length;
    const margin = file.slice(at, Math.min(end, at + indent));
    const line = file.slice(at + margin.length, end);
    if (/[^ ]/.test(margin)) break;
    if (line === "") {
      emptyLines += file.charAt(end);
      continue;
    }
    const foldable = header.startsWith(">") && !/^[ \t]/.test(line);
    text += (folds && foldable ? emptyLines || " " : lineEnd + emptyLines) + line;
    [lineEnd, emptyLines, folds] = [file.charAt(end), "", foldable];
  }
  return header.includes("-") ? text : text + lineEnd + (header.includes("+") ? emptyLines : "");
}

/** The most spaces that start a line, down to the first line with anything else on it. */
function widestLeadingMargin(file: string, start: number): number {
  const blank = /[ \n]*/y;
  blank.lastIndex = start;
  return (blank.exec(file)?.[0] ?? "").split("\n").reduce((widest, margin) => Math.max(widest, margin.length), 0);
}
