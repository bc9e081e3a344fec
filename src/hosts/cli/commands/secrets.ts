import type { Command } from "commander";
import { reportJson } from "../formats/words.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeFlags } from "../options.js";
import { printAnswer } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";

interface SecretsFlags extends TreeFlags, SelectionFlags {
  readonly merged?: boolean;
  readonly output: "text" | "json";
}

async function run(glob: string | undefined, flags: SecretsFlags, command: Command): Promise<void> {
  const selection = selectionFrom(glob, flags, command);
  const { listSecrets } = await import("../../../reports/secrets.js");
  const { secretsText } = await import("../formats/fleet-answers.js");
  await withWorkspace(flags, async (workspace) => {
    const progress = new ProgressLine("resolving").show;
    const report = listSecrets(workspace, { selection, merged: flags.merged, progress });
    await printAnswer(report, flags.output === "json" ? reportJson(report) : secretsText(report.secrets));
  });
}

export function addSecrets(program: Command): void {
  const command = program
    .command("secrets")
    .description("list each secret's line and the nodes that get it, and print none")
    .argument("[glob]", "only the nodes whose id matches")
    .option("--merged", "count what Salt's own pillar gives them too")
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(addSelectionOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(["secrets", "who can read what"], ["secrets web01.ams", "what to rotate if this minion is lost"]),
    );
}
