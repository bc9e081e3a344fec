import type { Command } from "commander";
import { printable } from "../../../base/diagnostics/render.js";
import type { PillarRequest } from "../../../reports/pillars.js";
import type { Selection } from "../../../reports/selection.js";
import type { Workspace } from "../../../workspace/workspace.js";
import { DATA_FORMATS, type DataFormat } from "../../../yaml/format.js";
import { someOf } from "../formats/words.js";
import { MapStream } from "../map-stream.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeFlags } from "../options.js";
import { print, printFaults, printMessage } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";
import { addPillarOptions } from "../showing.js";

interface InventoryFlags extends TreeFlags, PillarRequest, SelectionFlags {
  readonly output: DataFormat;
}

/** Prints each node as soon as it is resolved, so that a fleet of any size takes little memory. */
async function printInventory(workspace: Workspace, selection: Selection, flags: InventoryFlags): Promise<void> {
  const { InventoryReport } = await import("../../../reports/inventory.js");
  const progress = new ProgressLine("resolving");
  const inventory = new InventoryReport(workspace, { ...flags, selection, progress: progress.show });
  const stream = new MapStream(flags.output);
  const printed = new Set<string>();
  for (const { id, value, diagnostics } of inventory.entries()) {
    if (diagnostics.length > 0 || process.stdout.isTTY) progress.clear();
    printFaults(diagnostics, printed);
    if (value !== undefined) await print(stream.entry(id, value));
  }
  // This comes before the closing brace, so that JSON from two states of the tree does not parse.
  const { total, failed, withoutKey, diagnostics } = inventory.end();
  const leftOut = (ids: readonly string[], why: string, names: string): void => {
    if (ids.length > 0) printMessage(`${ids.length} of ${total} nodes ${why}, and are left out: ${names}\n`);
  };
  leftOut(failed, "failed", printable(failed.join(", ")));
  if (!stream.isEmpty) leftOut(withoutKey, "lack the key", someOf(withoutKey, printable));
  printFaults(diagnostics, printed);
  if (!stream.isEmpty || failed.length + withoutKey.length === 0) await print(stream.end());
}

function run(glob: string | undefined, flags: InventoryFlags, command: Command): Promise<void> {
  const selection = selectionFrom(glob, flags, command);
  return withWorkspace(flags, (workspace) => printInventory(workspace, selection, flags));
}

export function addInventory(program: Command): void {
  const command = program
    .command("inventory")
    .description("print every node's pillar, by id")
    .argument("[glob]", "only the nodes whose id matches")
    .option("--key <a:b>", "print only this value of each node")
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(addSelectionOptions(addPillarOptions(command)))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["inventory --output json", "the whole fleet"],
        ["inventory 'web*' --key nginx:workers", "one value of some nodes"],
      ),
    );
}
