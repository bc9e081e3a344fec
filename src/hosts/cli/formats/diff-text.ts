import { type Palette, printable, render } from "../../../base/diagnostics/render.js";
import type { Colours } from "../output.js";
import { reachOf } from "./check-report.js";
import { shortened } from "./diff-lines.js";
import type { Outline, Paragraph } from "./diff-outline.js";
import { nodesText, someOf } from "./words.js";

export function diffText(outline: Outline, { bold, red, green }: Colours, palette: Palette): string {
  const paint = (line: string): string =>
    line.startsWith("+") ? green(line) : line.startsWith("-") ? red(line) : line;
  const block = (heading: string, lines: readonly string[]): string =>
    [heading, ...lines.map((line) => `  ${paint(line)}`), ""].join("\n");
  const paragraph = ({ subject, verb, nodes, lines }: Paragraph): string => {
    const reach = nodes.length === 0 ? "" : ` on ${nodesText(nodes, printable)}`;
    return block(`${bold(printable(subject))} ${verb}${reach}`, lines);
  };
  const secrets = outline.secrets.map(({ key, place, nodes }) =>
    printable(`${key}${place === undefined ? "" : ` (${place})`}: ${someOf(nodes)}`),
  );
  const remarks = [...outline.notes];
  if (outline.hidesValues) remarks.push("to see what is hidden, add --hide none");
  if (outline.findings.length > 0) remarks.push('"pillarclass check" shows the faults in full');
  const closing = [
    ...remarks.map((remark) => `${palette.note("note")}: ${printable(remark)}\n`),
    `${printable(`From ${outline.old} to ${outline.new}`)}: ${outline.totals}.\n`,
  ];
  const blocks = [
    secrets.length > 0 && block(`${bold(outline.secretsHeading)}:`, shortened(secrets)),
    ...outline.pillar.map(paragraph),
    outline.machines.length > 0 && `${bold("On the machines")}:\n`,
    ...outline.machines.map(paragraph),
    outline.fates.map(([heading, ids]) => `${bold(heading)}: ${someOf(ids, printable)}\n`).join(""),
    ...outline.findings.map((finding) => render(finding, palette, reachOf(finding))),
    closing.join(""),
  ];
  return blocks.filter(Boolean).join("\n");
}
