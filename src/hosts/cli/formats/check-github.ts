import type { Severity } from "../../../base/diagnostics/diagnostic.js";
import { describeChain, describePosition, printable } from "../../../base/diagnostics/render.js";
import type { Checked } from "../../../reports/check/check.js";
import type { Finding } from "../../../reports/tally.js";
import { reachOf, summary } from "./check-report.js";
import { pathInCheckout } from "./checkout-paths.js";
import { count } from "./words.js";

const COMMANDS: Readonly<Record<Severity, string>> = { error: "error", warning: "warning", note: "notice" };

/** Of each kind, for one step. The rest are only in the step's log. */
const ANNOTATIONS_SHOWN = 10;

function escapeData(text: string): string {
  return printable(text).replaceAll("%", "%25");
}

function escapeProperty(value: string | number): string {
  return escapeData(String(value)).replace(/[:,]/g, encodeURIComponent);
}

function annotation(finding: Finding, folder: string, remarks: readonly string[]): string {
  const { severity, code, message, positions, chain, help } = finding;
  const [culprit, ...others] = positions;
  const place = culprit && { file: pathInCheckout(folder, culprit.file), line: culprit.line, col: culprit.column };
  const properties = Object.entries({ ...place, title: code }).map(
    ([name, value]) => `${name}=${escapeProperty(value)}`,
  );
  const lines = [
    message,
    ...others.map((position) => `${position.label ?? "also at"}: ${describePosition(position)}`),
    describeChain(chain) ?? [],
    help === undefined ? [] : `help: ${help}`,
    ...reachOf(finding),
    ...remarks,
  ];
  return `::${COMMANDS[severity]} ${properties.join(",")}::${lines.flat().map(escapeData).join("%0A")}\n`;
}

/** The last one that GitHub shows says that there are more, and so does the log. */
function annotationsOf(findings: readonly Finding[], severity: string, folder: string): string {
  const unseen = findings.length - ANNOTATIONS_SHOWN;
  const overflow = `GitHub shows only ${ANNOTATIONS_SHOWN} annotations of a kind: see the log for ${count(unseen, `more ${severity}`)}.`;
  const lines = findings.map((finding, index) =>
    annotation(finding, folder, unseen > 0 && index === ANNOTATIONS_SHOWN - 1 ? [overflow] : []),
  );
  return lines.join("") + (unseen > 0 ? `${overflow}\n` : "");
}

/** GitHub Actions' workflow commands. `folder` leads from the top of the checkout to the tree. */
export function checkAnnotations(checked: Checked, folder: string): string {
  const kinds = Object.keys(COMMANDS).map((level) => {
    const findings = checked.report.findings.filter(({ severity }) => severity === level);
    return annotationsOf(findings, level, folder);
  });
  return kinds.join("") + summary(checked);
}
