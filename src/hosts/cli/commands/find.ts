import type { Command } from "commander";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { reportJson } from "../formats/words.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, statesOption, type TreeFlags } from "../options.js";
import { coloursFor, printAnswer, printMessage } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";
import { hideOption } from "../showing.js";

interface FindFlags extends TreeFlags, SelectionFlags {
  readonly hide: Hiding;
  readonly output: "text" | "json";
}

/** With no key, the first `--class` is what is looked for, and any other still chooses nodes. */
async function run(
  key: string | undefined,
  glob: string | undefined,
  flags: FindFlags,
  command: Command,
): Promise<void> {
  const [className, ...others] = flags.class ?? [];
  const subject = key ?? className ?? command.error("error: give a key, or --class");
  const selection = selectionFrom(glob, key === undefined ? { ...flags, class: others } : flags, command);
  const find =
    key === undefined
      ? (await import("../../../reports/find/find-class.js")).findClassUses
      : (await import("../../../reports/find/find-key.js")).findKeyUses;
  const { usesText } = await import("../formats/fleet-answers.js");
  await withWorkspace(flags, async (workspace) => {
    const report = find(workspace, subject, {
      selection,
      hide: flags.hide,
      progress: new ProgressLine("reading").show,
    });
    const { uses, diagnostics } = report;
    if (uses.length + diagnostics.length === 0) printMessage("No line was found.\n");
    await printAnswer(
      report,
      flags.output === "json" ? reportJson(report) : usesText(uses, coloursFor(process.stdout)),
    );
  });
}

export function addFind(program: Command): void {
  const command = program
    .command("find")
    .description("list the lines that set, refer to or read a key, or that include a class")
    .argument("[key]", "a path such as a:b, any part of which may be a glob")
    .argument("[glob]", "only the nodes whose id matches")
    .addOption(statesOption())
    .addOption(hideOption())
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(addSelectionOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["find postgres:port", "every line that a change to this key would touch"],
        ["find --class base.ssh", "the lines that include a class, and whom each reaches"],
      ),
    );
}
