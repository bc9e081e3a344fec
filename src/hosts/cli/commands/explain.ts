import type { Command } from "commander";
import { recordValue } from "../../../base/values/record.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { formatData } from "../../../yaml/format.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeFlags } from "../options.js";
import { coloursFor, print, printFaults } from "../output.js";
import { hideOption } from "../showing.js";

interface ExplainFlags extends TreeFlags {
  readonly output: "text" | "json";
  readonly hide: Hiding;
  readonly merged?: boolean;
}

function run(id: string, key: string | undefined, flags: ExplainFlags): Promise<void> {
  return withWorkspace(flags, async (workspace) => {
    const { explainNode } = await import("../../../reports/explain/explain.js");
    const { explainText } = await import("../formats/explain-text.js");
    const { explanation, warnings } = explainNode(workspace, id, key, flags);
    printFaults([...warnings, ...explanation.gaps]);
    await print(
      flags.output === "json"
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
    .addOption(hideOption())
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
