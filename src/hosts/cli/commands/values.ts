import type { Command } from "commander";
import { recordValue } from "../../../base/values/record.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { formatData } from "../../../yaml/format.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeFlags } from "../options.js";
import { coloursFor, printAnswer } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";
import { hideOption } from "../showing.js";

interface ValuesFlags extends TreeFlags, SelectionFlags {
  readonly hide: Hiding;
  readonly merged?: boolean;
  readonly output: "text" | "json";
}

async function run(key: string, glob: string | undefined, flags: ValuesFlags, command: Command): Promise<void> {
  const selection = selectionFrom(glob, flags, command);
  const { valuesOf } = await import("../../../reports/values.js");
  const { valuesText } = await import("../formats/fleet-answers.js");
  await withWorkspace(flags, async (workspace) => {
    const values = valuesOf(workspace, key, { ...flags, selection, progress: new ProgressLine("resolving").show });
    await printAnswer(
      values,
      flags.output === "json"
        ? formatData(recordValue(values), "json")
        : valuesText(values, coloursFor(process.stdout)),
    );
  });
}

export function addValues(program: Command): void {
  const command = program
    .command("values")
    .description("group the nodes by their value at a key")
    .argument("<key>", "a path such as a:b, any part of which may be a glob")
    .argument("[glob]", "only the nodes whose id matches")
    .option("--merged", "go by what minions get once Salt has merged its own pillar in")
    .addOption(hideOption())
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(addSelectionOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["values nginx:workers", "who has which value, and who has none"],
        ["values '*:port' --class roles.db", "every service's port on the databases"],
      ),
    );
}
