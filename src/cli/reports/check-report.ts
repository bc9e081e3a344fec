import { posix } from "node:path";
import type { Severity } from "../../diagnostics/diagnostic.js";
import { describeChain, describePosition, type Palette, printable, render } from "../../diagnostics/render.js";
import type { CheckReport } from "../../inspect/check/check.js";
import type { Finding } from "../../inspect/tally.js";
import { count, someOf } from "./words.js";

const LEVELS: Readonly<Record<Severity, string>> = { error: "error", warning: "warning", note: "notice" };

export function reachOf({ nodes }: Finding): string[] {
  return nodes.length === 0 ? [] : [`on ${count(nodes.length, "node")}: ${someOf(nodes)}`];
}

function summary({ nodes, classes, partlyChecked, findings }: CheckReport): string {
  const counts = Object.keys(LEVELS).flatMap((level) => {
    const number = findings.filter(({ severity }) => severity === level).length;
    return number === 0 ? [] : [count(number, level)];
  });
  const partly = partlyChecked.length === 0 ? "" : ` (${partlyChecked.length} only in part, for want of Salt)`;
  const checked = `${count(nodes, "node")}${partly} and ${count(classes, "class", "classes")}`;
  return `Checked ${checked}: ${counts.join(", ") || "no faults"}.\n`;
}

/** A note for each unused class would bury the other notes. */
function withUnusedFolded(findings: readonly Finding[]): readonly Finding[] {
  const unused = findings.filter(({ code }) => code === "unused-class");
  if (unused[0] === undefined || unused.length === 1) return findings;
  const message = `no node includes these ${unused.length} classes`;
  const folded = { ...unused[0], message, positions: unused.flatMap(({ positions }) => positions) };
  return [folded, ...findings.filter(({ code }) => code !== "unused-class")];
}

/** The gravest come last, where a terminal leaves them in view. */
export function checkText(report: CheckReport, palette: Palette): string {
  const ordered = ["note", "warning", "error"].flatMap((level) =>
    withUnusedFolded(report.findings).filter(({ severity }) => severity === level),
  );
  return [...ordered.map((finding) => render(finding, palette, reachOf(finding))), summary(report)].join("\n");
}

function escapeData(text: string): string {
  return printable(text).replaceAll("%", "%25");
}

function annotation(finding: Finding, folder: string): string {
  const { severity, code, message, positions, chain, help } = finding;
  const [culprit, ...others] = positions;
  const place = culprit && {
    file: culprit.file.startsWith("/") ? culprit.file : posix.join(folder, culprit.file),
    line: culprit.line,
    col: culprit.column,
  };
  const properties = Object.entries({ ...place, title: code }).map(
    ([name, value]) => `${name}=${escapeData(String(value)).replace(/[:,]/g, encodeURIComponent)}`,
  );
  const lines = [
    message,
    ...others.map((position) => `${position.label ?? "also at"}: ${describePosition(position)}`),
    describeChain(chain) ?? [],
    help === undefined ? [] : `help: ${help}`,
    ...reachOf(finding),
  ];
  return `::${LEVELS[severity]} ${properties.join(",")}::${lines.flat().map(escapeData).join("%0A")}\n`;
}

/** GitHub Actions' workflow commands. `folder` leads from the top of the checkout to the tree. */
export function checkAnnotations(report: CheckReport, folder: string): string {
  return report.findings.map((finding) => annotation(finding, folder)).join("") + summary(report);
}
