import type { Command } from "commander";
import { isError } from "../../../base/diagnostics/diagnostic.js";
import { recordValue } from "../../../base/values/record.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { formatData } from "../../../yaml/format.js";
import { withSite } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { coloursFor, EXIT_FAULT, print, printDiagnostics } from "../output.js";
import { hideOption } from "../showing.js";

interface Options extends TreeOptions {
  readonly output: "text" | "json";
  readonly hide: Hiding;
  readonly merged?: boolean;
}

function run(id: string, key: string | undefined, options: Options): Promise<void> {
  return withSite(options, async (site) => {
    const { explainNode } = await import("../../../reports/explain/explain.js");
    const { explainText } = await import("../formats/explain-text.js");
    const { explanation, warnings } = explainNode(site, id, key, options);
    printDiagnostics([...warnings, ...explanation.gaps]);
    if (explanation.gaps.some(isError)) process.exitCode = EXIT_FAULT;
    await print(
      options.output === "json"
        ? formatData(recordValue(explanation), "json")
        : explainText(explanation, coloursFor(process.stdout)),
    );
  });
}

export function addExplain(program: Command): void {
  const command = program
    .command("explain")
    .description("show where a node's values, classes and states came from")
    .argument("<node>", "the node's id")
    .argument("[key]", "a path such as a:b, or the name of a class or a state")
    .addOption(hideOption("marked"))
    .option("--merged", "explain what the minion gets once Salt has merged its own pillar in")
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["explain db01.ams postgres:port", "the line that set a value, its references, and what it overrode"],
        ["explain db01.ams base.ssh", "why a class is there"],
        ["explain db01.fra states", "why each state is there, or was taken back"],
      ),
    );
}
