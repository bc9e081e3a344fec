import type { Command } from "commander";
import { printable } from "../../diagnostics/render.js";
import { selectNodes } from "../../inspect/select.js";
import { DATA_FORMATS, type DataFormat } from "../../yaml/format.js";
import { readInputs } from "../inputs.js";
import { MapStream } from "../map-stream.js";
import { openRequest } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { EXIT_FAULT, print, printDiagnostics, printMessage } from "../output.js";
import { showProgress } from "../progress.js";

interface Options extends TreeOptions {
  readonly output: DataFormat;
}

async function run(glob: string | undefined, options: Options): Promise<void> {
  const request = openRequest(options);
  const inputsOf = readInputs(options);
  const ids = selectNodes(request, glob);
  const stream = new MapStream(options.output);
  const failed: string[] = [];
  const unlisted = request.indexFaults();
  printDiagnostics(unlisted);
  if (unlisted.length > 0) process.exitCode = EXIT_FAULT;
  for (const [index, id] of ids.entries()) {
    showProgress("resolving", index, ids.length);
    const { node, diagnostics } = request.attempt(id, inputsOf(id));
    printDiagnostics(diagnostics);
    if (node !== undefined) await print(stream.entry(id, node.extPillar()));
    else {
      failed.push(id);
      process.exitCode = EXIT_FAULT;
    }
  }
  showProgress("resolving", ids.length, ids.length);
  if (failed.length === 0 || failed.length < ids.length) await print(stream.end());
  if (failed.length > 0)
    printMessage(`${failed.length} of ${ids.length} nodes failed, and are left out: ${printable(failed.join(", "))}\n`);
}

export function addInventory(program: Command): void {
  const command = program
    .command("inventory")
    .description("print every node's pillar, by id")
    .argument("[glob]", "only the nodes whose id matches")
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(command)
    .action(run)
    .addHelpText("after", examples(["inventory --output json", "the whole fleet"], ["inventory 'web*'", "some of it"]));
}
