import { describePosition, printable, render } from "../../../base/diagnostics/render.js";
import type { Checked } from "../../../reports/check/check.js";
import type { Finding } from "../../../reports/tally.js";
import { reachOf } from "./check-report.js";
import { pathInCheckout } from "./checkout-paths.js";

type Attributes = Readonly<Record<string, string | number | undefined>>;

interface TestCase {
  readonly attributes: Attributes;
  /** A case with none has passed. */
  readonly outcome?: {
    readonly tag: "failure" | "skipped" | "system-out";
    readonly attributes: Attributes;
    readonly text: string;
  };
}

/** `text` has been through `printable`, which leaves just these two characters that XML has no place for. */
function xmlText(text: string): string {
  return text.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`).replace(/[\ufffe\uffff]/g, "\ufffd");
}

function element(tag: string, attributes: Attributes, content: string): string {
  const written = Object.entries(attributes).map(([name, value]) =>
    value === undefined ? "" : ` ${name}="${xmlText(printable(String(value)))}"`,
  );
  return content === "" ? `<${tag}${written.join("")}/>` : `<${tag}${written.join("")}>${content}</${tag}>`;
}

function findingCase(finding: Finding, folder: string): TestCase {
  const { severity, code, message, positions } = finding;
  const [culprit] = positions;
  // GitLab keeps only one case of a name, so the name has the place and the message.
  const name = culprit === undefined ? message : `${describePosition(culprit)}: ${message}`;
  const file = culprit && pathInCheckout(folder, culprit.file);
  const attributes = { classname: code, name, file, line: culprit?.line };
  const text = render(finding, undefined, reachOf(finding));
  if (severity === "note") return { attributes, outcome: { tag: "system-out", attributes: {}, text } };
  return { attributes, outcome: { tag: "failure", attributes: { type: code, message }, text } };
}

function nodeCase(name: string, skippedBecause: string | undefined): TestCase {
  const attributes = { classname: "node", name };
  if (skippedBecause === undefined) return { attributes };
  return { attributes, outcome: { tag: "skipped", attributes: { message: skippedBecause }, text: "" } };
}

/** A case for each finding, and for each node that meets no error or warning. So a fault counts once. */
function casesOf({ report, ids }: Checked, folder: string): TestCase[] {
  const faulty = new Set(report.findings.flatMap(({ severity, nodes }) => (severity === "note" ? [] : nodes)));
  const partly = new Set(report.partlyChecked);
  const nodes = ids
    .filter((id) => !faulty.has(id))
    .map((id) => nodeCase(id, partly.has(id) ? "checked only in part, for want of Salt or a key" : undefined));
  if (ids.length === 0) nodes.push(nodeCase("every node", "no node was checked"));
  return [...report.findings.map((finding) => findingCase(finding, folder)), ...nodes];
}

/** JUnit's XML, as GitLab and Jenkins read it. `folder` leads from the top of the checkout to the tree. */
export function checkJunit(checked: Checked, folder: string): string {
  const cases = casesOf(checked, folder);
  const number = (tag: string): number => cases.filter(({ outcome }) => outcome?.tag === tag).length;
  const totals = { name: "pillarclass check", tests: cases.length, failures: number("failure"), errors: 0 };
  const lines = cases.map(({ attributes, outcome }) => {
    const content = outcome === undefined ? "" : element(outcome.tag, outcome.attributes, xmlText(outcome.text));
    return `    ${element("testcase", attributes, content)}\n`;
  });
  const suite = element("testsuite", { ...totals, skipped: number("skipped") }, `\n${lines.join("")}  `);
  return `<?xml version="1.0" encoding="UTF-8"?>\n${element("testsuites", totals, `\n  ${suite}\n`)}\n`;
}
