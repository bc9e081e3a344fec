import { type Diagnostic, diagnostic } from "../../../base/diagnostics/diagnostic.js";
import { printable } from "../../../base/diagnostics/render.js";
import type { Graph } from "../../../reports/graph.js";
import type { Colours } from "../output.js";
import { someOf } from "./words.js";

const NAMES_A_BOX = 4;

/** Mermaid's `maxEdges` and `maxTextSize`, which a diagram cannot raise for itself. */
const MERMAID_LIMITS = { arrows: 500, characters: 50_000 };

/** A class, or all the nodes that include the same classes. */
interface Box {
  readonly id: string;
  readonly kind: "nodes" | "class" | "missing";
  readonly names: string[];
  readonly includes: Box[];
}

function boxesOf({ nodes, classes }: Graph): Box[] {
  const byName = new Map(
    classes.map(({ name, file }, index): [string, Box] => [
      name,
      { id: `c${index}`, kind: file === null ? "missing" : "class", names: [name], includes: [] },
    ]),
  );
  const boxesFor = (names: readonly string[]): Box[] => names.flatMap((name) => byName.get(name) ?? []);
  for (const { name, includes } of classes) byName.get(name)?.includes.push(...boxesFor(includes));
  const groups = new Map<string, Box>();
  for (const { name, includes } of nodes) {
    const key = JSON.stringify(includes);
    const group = groups.get(key) ?? { id: `n${groups.size}`, kind: "nodes", names: [], includes: boxesFor(includes) };
    groups.set(key, group);
    group.names.push(name);
  }
  return [...groups.values(), ...byName.values()];
}

export function arrowsIn(graph: Graph): number {
  return boxesOf(graph).reduce((sum, { includes }) => sum + includes.length, 0);
}

/** One box and all below it, as lines. `opened` holds the boxes that have been drawn with their classes. */
function treeText(root: Box, opened: Set<Box>, knowsFleet: boolean, { bold, dim, red }: Colours): string {
  const label = (box: Box, isRepeat: boolean): string => {
    const name = someOf(box.names, printable);
    if (box.kind === "nodes") return bold(name);
    if (box.kind === "missing") return name + red(" (missing)");
    if (isRepeat) return name + dim(" (see above)");
    return box === root && knowsFleet ? name + dim(" (no node includes it)") : name;
  };
  let text = "";
  const stack = [{ box: root, lead: "", margin: "" }];
  for (let line = stack.pop(); line !== undefined; line = stack.pop()) {
    const { box, lead, margin } = line;
    const isRepeat = opened.has(box) && box.includes.length > 0;
    text += `${lead}${label(box, isRepeat)}\n`;
    opened.add(box);
    if (isRepeat) continue;
    for (const [index, next] of [...box.includes].reverse().entries()) {
      const isLast = index === 0;
      stack.push({ box: next, lead: margin + (isLast ? "└── " : "├── "), margin: margin + (isLast ? "    " : "│   ") });
    }
  }
  return text;
}

/** Each class is opened once, where it is first met. Those that nothing includes follow the nodes. */
export function graphText(graph: Graph, colours: Colours): string {
  const boxes = boxesOf(graph);
  const included = new Set(boxes.flatMap(({ includes }) => includes));
  const opened = new Set<Box>();
  // Where no minion was named, as in a plain pillar, nobody can tell which files they get.
  const knowsFleet = graph.nodes.length > 0 || graph.diagnostics.every(({ code }) => code !== "node-not-found");
  const trees: string[] = [];
  // The second pass finds the cycles that nothing leads to.
  for (const root of [...boxes.filter((box) => !included.has(box)), ...boxes]) {
    if (!opened.has(root)) trees.push(treeText(root, opened, knowsFleet, colours));
  }
  return trees.join("\n");
}

function labelLines({ kind, names }: Box): string[] {
  if (kind === "missing") return [...names.map(printable), "(missing)"];
  if (names.length <= NAMES_A_BOX) return names.map(printable);
  return [...names.slice(0, NAMES_A_BOX - 1).map(printable), `and ${names.length - NAMES_A_BOX + 1} more`];
}

const DOT_STYLES: Readonly<Record<Box["kind"], string>> = {
  nodes: ', style=filled, fillcolor="#dbeafe", color="#2563eb"',
  class: "",
  missing: ', style="rounded,dashed", color="#dc2626", fontcolor="#dc2626"',
};

/** Graphviz reads entities in a label, and `\N` and its like. XML has no place for the last two code points. */
function dotText(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replace(/["\\]/g, "\\$&")
    .replace(/[\ufffe\uffff]/g, "\ufffd");
}

export function graphDot(graph: Graph): string {
  const boxes = boxesOf(graph);
  const nodes = boxes.filter(({ kind }) => kind === "nodes");
  const lines = [
    'graph [rankdir=LR, nodesep=0.2, ranksep=0.6, pad=0.15, bgcolor="white"]',
    'node [shape=box, style="rounded,filled", fillcolor="#f8fafc", color="#64748b", fontname="Helvetica", fontsize=11, height=0.3, margin="0.2,0.06"]',
    'edge [color="#94a3b8", arrowsize=0.7]',
    ...boxes.map((box) => `${box.id} [label="${labelLines(box).map(dotText).join("\\n")}"${DOT_STYLES[box.kind]}]`),
    `{ rank=source; ${nodes.map(({ id }) => `${id}; `).join("")}}`,
    ...boxes.flatMap(({ id, includes }) => includes.map((parent) => `${id} -> ${parent.id}`)),
  ];
  return `digraph classes {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;
}

/** A Mermaid label is Markdown and HTML at once, so all but the plainest characters go as entities. */
function mermaidText(text: string): string {
  return text.replace(
    /[^\p{L}\d. _-]|(?<![a-z\d])_|_(?![a-z\d])|(?<=^\d*|^www)[. -]/giu,
    (one) => `#${one.codePointAt(0)};`,
  );
}

export function graphMermaid(graph: Graph): string {
  const boxes = boxesOf(graph);
  const shape = (box: Box): string => {
    const label = `"${labelLines(box).map(mermaidText).join("<br>")}"`;
    return { nodes: `[${label}]:::nodes`, class: `(${label})`, missing: `(${label}):::missing` }[box.kind];
  };
  const lines = [
    ...boxes.map((box) => box.id + shape(box)),
    ...boxes.flatMap(({ id, includes }) => includes.map((parent) => `${id} --> ${parent.id}`)),
    "classDef nodes fill:#dbeafe,stroke:#2563eb,color:#000",
    "classDef missing stroke:#dc2626,stroke-dasharray:4",
  ];
  return `flowchart LR\n${lines.map((line) => `  ${line}\n`).join("")}`;
}

/** A warning if the diagram is too large for Mermaid as GitHub and GitLab set it up. One's own may allow more. */
export function mermaidWarnings(graph: Graph, diagram: string): Diagnostic[] {
  const sizes = { arrows: arrowsIn(graph), characters: diagram.length };
  const unit = (["arrows", "characters"] as const).find((each) => sizes[each] > MERMAID_LIMITS[each]);
  if (unit === undefined) return [];
  const message = `the diagram has ${sizes[unit]} ${unit}, and Mermaid does not render one with more than ${MERMAID_LIMITS[unit]}`;
  return [diagnostic("warning", "limit-exceeded", message, [], "name one node, or use --output svg or dot")];
}
