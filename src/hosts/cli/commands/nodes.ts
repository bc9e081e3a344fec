import type { Command } from "commander";
import { printable } from "../../../base/diagnostics/render.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { formatData } from "../../../yaml/format.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeFlags } from "../options.js";
import { print, printFaults } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";
import { hideOption } from "../showing.js";

interface NodesFlags extends TreeFlags, SelectionFlags {
  readonly hide: Hiding;
  readonly output: "text" | "json";
}

async function run(glob: string | undefined, flags: NodesFlags, command: Command): Promise<void> {
  const selection = selectionFrom(glob, flags, command);
  const { listNodes } = await import("../../../reports/nodes.js");
  await withWorkspace(flags, async (workspace) => {
    const progress = new ProgressLine("resolving").show;
    const { ids, diagnostics } = listNodes(workspace, { selection, hide: flags.hide, progress });
    printFaults(diagnostics);
    await print(flags.output === "json" ? formatData(ids, "json") : ids.map((id) => `${printable(id)}\n`).join(""));
  });
}

export function addNodes(program: Command): void {
  const command = program
    .command("nodes")
    .description("list the nodes, or those that pass every filter")
    .argument("[glob]", "only the nodes whose id matches")
    .addOption(hideOption())
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(addSelectionOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["nodes --class services.nginx", "whom a class reaches"],
        ["nodes '*.ams' --state backup", "some of one site"],
        ["nodes --where firewall:allow=443 --where 'site:name!=fra'", "by their values"],
      ),
    );
}
