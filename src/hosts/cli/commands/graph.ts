import type { Command } from "commander";
import { isError } from "../../../base/diagnostics/diagnostic.js";
import type { Graph } from "../../../reports/graph.js";
import { reportJson } from "../formats/words.js";
import { withSite } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { coloursFor, EXIT_FAULT, print, printDiagnostics } from "../output.js";
import { ProgressLine } from "../progress.js";

const FORMATS = ["text", "dot", "mermaid", "svg", "json"] as const;

interface Options extends TreeOptions {
  readonly output: (typeof FORMATS)[number];
}

async function format(graph: Graph, output: Options["output"]): Promise<string> {
  if (output === "svg") return (await import("../formats/graph-svg.js")).graphSvg(graph);
  if (output === "json") return reportJson(graph);
  const { graphDot, graphMermaid, graphText, mermaidWarnings } = await import("../formats/graph-report.js");
  if (output === "text") return graphText(graph, coloursFor(process.stdout));
  if (output === "dot") return graphDot(graph);
  const diagram = graphMermaid(graph);
  printDiagnostics(mermaidWarnings(graph, diagram));
  return diagram;
}

async function run(id: string | undefined, options: Options): Promise<void> {
  const { graphOf } = await import("../../../reports/graph.js");
  await withSite(options, async (site) => {
    const graph = graphOf(site, id, new ProgressLine("reading").show);
    printDiagnostics(graph.diagnostics);
    if (graph.diagnostics.some(isError)) process.exitCode = EXIT_FAULT;
    await print(await format(graph, options.output));
  });
}

export function addGraph(program: Command): void {
  const command = program
    .command("graph")
    .description("draw which nodes and classes include which")
    .argument("[node]", "only this node's classes")
    .addOption(outputOption(FORMATS));
  addTreeOptions(command)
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
