import { SEVERITIES } from "../../../base/diagnostics/diagnostic.js";
import { type Palette, render } from "../../../base/diagnostics/render.js";
import type { Checked } from "../../../reports/check/check.js";
import type { Finding } from "../../../reports/tally.js";
import { count, nodesText } from "./words.js";

const GAPS_ADVICE =
  '"pillarclass salt record" gets the answers that only Salt has; --allow-unknown accepts a check without them';

export function reachOf({ nodes }: Finding): string[] {
  return nodes.length === 0 ? [] : [`on ${nodesText(nodes)}`];
}

function findingCounts(findings: readonly Finding[]): string {
  const counts = SEVERITIES.flatMap((level) => {
    const number = findings.filter(({ severity }) => severity === level).length;
    return number === 0 ? [] : [count(number, level)];
  });
  return counts.join(", ");
}

/** The last line. It never calls a tree faultless when part of it was not looked at. */
export function summary({ report, isPlainPillar }: Checked): string {
  const { nodes, classes, partlyChecked, findings } = report;
  const counts = findingCounts(findings);
  const files = isPlainPillar ? count(classes, "SLS file") : count(classes, "class", "classes");
  if (nodes === 0) return `No node was checked${classes > 0 ? `, only ${files}` : ""}${counts && `: ${counts}`}.\n`;
  const partly = partlyChecked.length === 0 ? "" : ` (${partlyChecked.length} only in part, for want of Salt or a key)`;
  const verdict = counts || (partly === "" ? "no faults" : "nothing found");
  return `Checked ${count(nodes, "node")}${partly} and ${files}: ${verdict}.\n`;
}

/** A note for each unused class would bury the other notes. */
function withUnusedFolded({ report: { findings }, isPlainPillar }: Checked): readonly Finding[] {
  const unused = findings.filter(({ code }) => code === "unused-class");
  if (unused[0] === undefined || unused.length === 1) return findings;
  const message = isPlainPillar
    ? `no minion gets these ${unused.length} SLS files`
    : `no node includes these ${unused.length} classes`;
  const folded = { ...unused[0], message, positions: unused.flatMap(({ positions }) => positions) };
  return [folded, ...findings.filter(({ code }) => code !== "unused-class")];
}

/** The gravest come last, where a terminal leaves them in view. */
export function checkText(checked: Checked, palette: Palette): string {
  const findings = withUnusedFolded(checked);
  const ordered = [...SEVERITIES].reverse().flatMap((level) => findings.filter(({ severity }) => severity === level));
  const advice = checked.failsForGaps ? [`${palette.note("note")}: ${GAPS_ADVICE}\n`] : [];
  const blocks = ordered.map((finding) => render(finding, palette, reachOf(finding)));
  return [...blocks, [...advice, summary(checked)].join("")].join("\n");
}
