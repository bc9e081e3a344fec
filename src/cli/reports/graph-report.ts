import { printable } from "../../diagnostics/render.js";
import type { Graph } from "../../inspect/graph.js";
import type { Colours } from "../output.js";
import { someOf } from "./words.js";

const NAMES_A_BOX = 4;

/** A class, or all the nodes that include the same classes. */
interface Box {
  readonly id: string;
  readonly kind: "nodes" | "class" | "missing";
  readonly names: string[];
  readonly includes: Box[];
}

export function boxesOf({ nodes, classes }: Graph): Box[] {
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

/** Each class is opened once, where it is first met. Those that nothing includes follow the nodes. */
export function graphText(graph: Graph, { bold, dim, red }: Colours): string {
  const boxes = boxesOf(graph);
  const included = new Set(boxes.flatMap(({ includes }) => includes));
  const opened = new Set<Box>();
  const trees: string[] = [];
  for (const root of [...boxes.filter((box) => !included.has(box)), ...boxes]) {
    if (opened.has(root)) continue;
    let text = "";
    const stack = [{ box: root, lead: "", margin: "" }];
    for (let line = stack.pop(); line !== undefined; line = stack.pop()) {
      const { box, lead, margin } = line;
      const name = someOf(box.names, printable);
      const again = opened.has(box) && box.includes.length > 0;
      const remark = again ? " (see above)" : box === root && box.kind === "class" ? " (no node includes it)" : "";
      text += `${lead}${box.kind === "nodes" ? bold(name) : name}${box.kind === "missing" ? red(" (missing)") : remark && dim(remark)}\n`;
      opened.add(box);
      for (const [index, next] of again ? [] : box.includes.toReversed().entries())
        stack.push({ box: next, lead: margin + (index ? "├── " : "└── "), margin: margin + (index ? "│   " : "    ") });
    }
    trees.push(text);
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
