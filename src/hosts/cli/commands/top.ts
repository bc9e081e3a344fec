import type { Command } from "commander";
import { DATA_FORMATS, type DataFormat, formatData } from "../../../yaml/format.js";
import { withSite } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { print, printDiagnostics } from "../output.js";

interface Options extends TreeOptions {
  readonly output: DataFormat;
}

async function run(id: string, options: Options): Promise<void> {
  await withSite(options, async (site) => {
    const node = site.read({}, (request) => request.resolve(id));
    printDiagnostics(node.warnings);
    await print(formatData(node.top(), options.output));
  });
}

export function addTop(program: Command): void {
  const command = program
    .command("top")
    .description("print a node's environment and states, as master_tops returns them")
    .argument("<node>", "the node's id")
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(command)
    .action(run)
    .addHelpText("after", examples(["top web01.ams", "the states that a highstate would apply"]));
}
