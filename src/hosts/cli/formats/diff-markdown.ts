import { printable, render } from "../../../base/diagnostics/render.js";
import type { Value } from "../../../base/values/value.js";
import type { DifferenceOf } from "../../../reports/diff/difference.js";
import { reachOf } from "./check-report.js";
import { fatesOf, notesOf, paragraphsOf, totalsOf } from "./diff-outline.js";
import { count, someOf } from "./words.js";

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

/** Every word that comes from the tree stands in code, where no markup, link or mention is live. */
export function diffMarkdown(difference: DifferenceOf<Value>): string {
  const blocks = [
    `### From ${code(difference.old)} to ${code(difference.new)}: ${totalsOf(difference)}\n`,
    ...notesOf(difference).map((caveat) => `Note: ${code(caveat)}\n`),
    ...fatesOf(difference).map(([heading, ids]) => `**${heading}**: ${someOf(ids, code)}\n`),
    ...difference.findings.map((finding) => fenced("text", render(finding, undefined, reachOf(finding)))),
    ...paragraphsOf(difference).map(({ subject, predicate, nodes, lines }) => {
      const values = lines.length === 0 ? "" : `\n${fenced("diff", `${lines.join("\n")}\n`)}`;
      return `- ${code(subject)} ${predicate}: ${someOf(nodes, code)}\n${values.replace(/^(?=.)/gm, "  ")}`;
    }),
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
