import { expect, test } from "vitest";
import { checkAnnotations } from "../../../../../src/hosts/cli/formats/check-github.js";
import { summary } from "../../../../../src/hosts/cli/formats/check-report.js";
import { graphMermaid, mermaidWarnings } from "../../../../../src/hosts/cli/formats/graph-report.js";

const checked = (report) => ({
  report: { ok: true, nodes: 1, classes: 2, partlyChecked: [], findings: [], ...report },
  ids: [],
  isPlainPillar: false,
});

test("the summary says 'no faults' only of a tree that was checked in full", () => {
  expect(summary(checked({}))).toBe("Checked 1 node and 2 classes: no faults.\n");
  expect(summary(checked({ nodes: 0 }))).toBe("No node was checked, only 2 classes.\n");
  expect(summary(checked({ partlyChecked: ["n"] }))).not.toContain("no faults");
});

test.each([
  [10, 0],
  [13, 2],
])("of %i errors, the annotations say %i times that GitHub drops some", (length, times) => {
  const finding = { severity: "error", code: "template", message: "x", positions: [], chain: [], nodes: [] };
  const lines = checkAnnotations(checked({ findings: Array(length).fill(finding) }), "").split("\n");
  expect(lines.filter((line) => line.startsWith("::error"))).toHaveLength(length);
  expect(lines.filter((line) => line.includes("see the log for 3 more errors"))).toHaveLength(times);
  expect(lines[9].includes("see the log")).toBe(times > 0);
});

test.each([
  [500, "c", []],
  [501, "c", [expect.stringContaining("501 arrows")]],
  [400, "c".repeat(120), [expect.stringContaining("characters")]],
])("a Mermaid diagram of %i arrows earns a warning if it would not render", (length, stem, messages) => {
  const classes = Array.from({ length }, (_, index) => ({ name: stem + index, file: "f", includes: [] }));
  const graph = { nodes: [{ name: "n", file: "f", includes: classes.map(({ name }) => name) }], classes };
  expect(mermaidWarnings(graph, graphMermaid(graph)).map(({ message }) => message)).toEqual(messages);
});
