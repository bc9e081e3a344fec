import { printable, render } from "../../../base/diagnostics/render.js";
import { reachOf } from "./check-report.js";
import type { NewSecretLine, Outline, Paragraph } from "./diff-outline.js";
import { count, nodesText, someOf } from "./words.js";

/** GitHub refuses a comment of more than 65,536 characters. */
const ROOM = 60_000;

/** More backticks than the text has in a row, so that nothing in it can close them. */
function backticksAround(text: string, least: number): string {
  return "`".repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), least));
}

function code(text: string): string {
  const ticks = backticksAround(text, 1);
  const space = /^[` ]|[` ]$|^$/.test(text) ? " " : "";
  return ticks + space + printable(text) + space + ticks;
}

function fenced(language: string, text: string): string {
  const fence = backticksAround(text, 3);
  return `${fence}${language}\n${text}${fence}\n`;
}

function paragraph({ subject, verb, nodes, lines }: Paragraph): string {
  const reach = nodes.length === 0 ? "" : ` on ${nodesText(nodes, code)}`;
  const values = lines.length === 0 ? "" : `\n${fenced("diff", `${lines.join("\n")}\n`)}`;
  return `- ${code(subject)} ${verb}${reach}\n${values.replace(/^(?=.)/gm, "  ")}`;
}

function secretItem({ key, place, nodes }: NewSecretLine): string {
  return `- ${code(key)}${place === undefined ? "" : ` (${code(place)})`}: ${someOf(nodes, code)}\n`;
}

function section(heading: string, items: readonly string[]): string[] {
  return items.length === 0 ? [] : [`#### ${heading}\n`, ...items];
}

/** Every word that comes from the tree stands in code, where no markup, link or mention is live. */
export function diffMarkdown(outline: Outline): string {
  const blocks = [
    `### From ${code(outline.old)} to ${code(outline.new)}: ${outline.totals}\n`,
    ...section(outline.secretsHeading, outline.secrets.map(secretItem)),
    ...outline.notes.map((note) => `Note: ${code(note)}\n`),
    ...outline.fates.map(([heading, ids]) => `**${heading}**: ${someOf(ids, code)}\n`),
    ...outline.findings.map((finding) => fenced("text", render(finding, undefined, reachOf(finding)))),
    ...section("In the pillar", outline.pillar.map(paragraph)),
    ...section("On the machines", outline.machines.map(paragraph)),
  ];
  let room = ROOM;
  const shown = blocks.filter(({ length }) => {
    if (length >= room) return false;
    room -= length + 1;
    return true;
  });
  if (shown.length < blocks.length)
    shown.push(
      `Left out for length: ${count(blocks.length - shown.length, "item")}. \`--output json\` has them all.\n`,
    );
  return shown.join("\n");
}
