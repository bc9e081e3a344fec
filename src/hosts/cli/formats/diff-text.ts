import { type Palette, printable, render } from "../../../base/diagnostics/render.js";
import type { Value } from "../../../base/values/value.js";
import type { DifferenceOf } from "../../../reports/diff/difference.js";
import type { Colours } from "../output.js";
import { reachOf } from "./check-report.js";
import { fatesOf, notesOf, paragraphsOf, totalsOf } from "./diff-outline.js";
import { someOf } from "./words.js";

export function diffText(difference: DifferenceOf<Value>, { bold, red, green }: Colours, palette: Palette): string {
  const paint = (line: string): string =>
    line.startsWith("+") ? green(line) : line.startsWith("-") ? red(line) : line;
  const changes = paragraphsOf(difference).map(({ subject, predicate, nodes, lines }) => {
    const heading = `${bold(printable(subject))} ${predicate}: ${someOf(nodes, printable)}\n`;
    return heading + lines.map((line) => `  ${paint(line)}\n`).join("");
  });
  const fates = fatesOf(difference).map(([heading, ids]) => `${bold(heading)}: ${someOf(ids, printable)}\n`);
  const findings = difference.findings.map((finding) => render(finding, palette, reachOf(finding)));
  const remarks = notesOf(difference);
  if (difference.changes.some(({ hidden }) => hidden)) remarks.push("to see what is hidden, add --hide none");
  if (difference.findings.length > 0) remarks.push('"pillarclass check" shows the faults in full');
  const closing = [
    ...remarks.map((remark) => `${palette.note("note")}: ${printable(remark)}\n`),
    `${printable(`From ${difference.old} to ${difference.new}`)}: ${totalsOf(difference)}.\n`,
  ];
  return [...changes, fates.join(""), ...findings, closing.join("")].filter(Boolean).join("\n");
}
