import type { Command } from "commander";
import { isGlob } from "../../../base/values/glob.js";
import type { Graph } from "../../../reports/graph.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { reportJson } from "../formats/words.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeFlags } from "../options.js";
import { coloursFor, print, printDiagnostics, printFaults } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";
import { hideOption } from "../showing.js";

const FORMATS = ["text", "dot", "mermaid", "svg", "json"] as const;

interface GraphFlags extends TreeFlags, SelectionFlags {
  readonly hide: Hiding;
  readonly output: (typeof FORMATS)[number];
}

async function format(graph: Graph, output: GraphFlags["output"]): Promise<string> {
  if (output === "svg") return (await import("../formats/graph-svg.js")).graphSvg(graph);
  if (output === "json") return reportJson(graph);
  const { graphDot, graphMermaid, graphText, mermaidWarnings } = await import("../formats/graph-report.js");
  if (output === "text") return graphText(graph, coloursFor(process.stdout));
  if (output === "dot") return graphDot(graph);
  const diagram = graphMermaid(graph);
  printDiagnostics(mermaidWarnings(graph, diagram));
  return diagram;
}

async function run(name: string | undefined, flags: GraphFlags, command: Command): Promise<void> {
  const [id, glob] = name !== undefined && isGlob(name) ? [undefined, name] : [name, undefined];
  const selection = selectionFrom(glob, flags, command);
  const { graphOf } = await import("../../../reports/graph.js");
  await withWorkspace(flags, async (workspace) => {
    const graph = graphOf(workspace, id, { selection, hide: flags.hide, progress: new ProgressLine("reading").show });
    printFaults(graph.diagnostics);
    await print(await format(graph, flags.output));
  });
}

export function addGraph(program: Command): void {
  const command = program
    .command("graph")
    .description("draw which nodes and classes include which")
    .argument("[node]", "only this node's classes; or a glob of ids")
    .addOption(hideOption())
    .addOption(outputOption(FORMATS));
  addTreeOptions(addSelectionOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["graph db01.ams", "one node's classes, as a tree"],
        ["graph --output svg > fleet.svg", "a picture of the whole fleet"],
        ["graph web01.fra --output mermaid", "for a Markdown page"],
      ),
    );
}
