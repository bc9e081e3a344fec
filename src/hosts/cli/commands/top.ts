import type { Command } from "commander";
import { Hider } from "../../../reports/hiding/hider.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { DATA_FORMATS, type DataFormat, formatData } from "../../../yaml/format.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeFlags } from "../options.js";
import { print, printDiagnostics } from "../output.js";
import { hideOption } from "../showing.js";

interface TopFlags extends TreeFlags {
  readonly hide: Hiding;
  readonly output: DataFormat;
}

function run(id: string, flags: TopFlags): Promise<void> {
  return withWorkspace(flags, async (workspace) => {
    const { top, warnings } = workspace.read({}, (request) => {
      const hider = new Hider(flags.hide, [request]);
      const node = hider.errors(() => request.resolve(id));
      return { top: node.top(), warnings: hider.show(() => node.warnings) };
    });
    printDiagnostics(warnings);
    await print(formatData(top, flags.output));
  });
}

export function addTop(program: Command): void {
  const command = program
    .command("top")
    .description("print a node's environment and states, as master_tops returns them")
    .argument("<node>", "the node's id")
    .addOption(hideOption())
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(command)
    .action(run)
    .addHelpText("after", examples(["top web01.ams", "the states that a highstate would apply"]));
}
