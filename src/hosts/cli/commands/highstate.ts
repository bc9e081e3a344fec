import { type Command, Option } from "commander";
import type { HighstateView } from "../../../reports/states/show.js";
import { bytesOfText } from "../../../yaml/binary.js";
import { DATA_FORMATS, type DataFormat, formatData } from "../../../yaml/format.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, statesOption, type TreeFlags } from "../options.js";
import { print, printFaults } from "../output.js";
import { hideInRealValuesOption } from "../showing.js";

interface HighstateFlags extends TreeFlags, HighstateView {
  readonly output: DataFormat;
}

async function run(id: string, options: HighstateFlags): Promise<void> {
  const { showHighstate } = await import("../../../reports/states/show.js");
  await withWorkspace(options, async (workspace) => {
    const { value, diagnostics } = showHighstate(workspace, id, options);
    printFaults(diagnostics);
    if (value === undefined) return;
    await print(
      typeof value === "string" && options.output !== "json" ? bytesOfText(value) : formatData(value, options.output),
    );
  });
}

export function addHighstate(program: Command): void {
  const command = program
    .command("highstate")
    .description("print a node's states as Salt compiles them, and run none")
    .argument("<node>", "the node's id")
    .option("--low", "the chunks in running order, as state.show_lowstate gives them")
    .addOption(new Option("--file <path>", "the text that the states would write at this path").conflicts("low"))
    .addOption(statesOption())
    .addOption(hideInRealValuesOption())
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["highstate web01.ams", "what state.show_highstate would give"],
        ["highstate web01.ams --low --output json", "each state with its requisites, in running order"],
        ["highstate web01.ams --file /etc/nginx/nginx.conf", "one managed file, rendered"],
      ),
    );
}
