import type { Command } from "commander";
import type { Checked } from "../../../reports/check/check.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import type { WorkspaceOptions } from "../../../workspace/options.js";
import { reportJson } from "../formats/words.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, statesOption } from "../options.js";
import { EXIT_FAULT, paletteFor, print } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";
import { hideOption } from "../showing.js";

const FORMATS = ["text", "json", "github", "junit"] as const;

interface CheckFlags extends WorkspaceOptions, SelectionFlags {
  readonly unread?: boolean;
  readonly hide: Hiding;
  readonly output: (typeof FORMATS)[number];
}

async function format(checked: Checked, output: CheckFlags["output"], root: string): Promise<string> {
  if (output === "json") return reportJson(checked.report);
  if (output === "text") {
    const { checkText } = await import("../formats/check-report.js");
    return checkText(checked, paletteFor(process.stdout));
  }
  const folder = (await import("../formats/checkout-paths.js")).folderInCheckout(root);
  if (output === "junit") return (await import("../formats/check-junit.js")).checkJunit(checked, folder);
  return (await import("../formats/check-github.js")).checkAnnotations(checked, folder);
}

async function run(glob: string | undefined, options: CheckFlags, command: Command): Promise<void> {
  const { checkTree } = await import("../../../reports/check/check.js");
  const { hide, unread } = options;
  const selection = selectionFrom(glob, options, command);
  await withWorkspace(options, async (workspace) => {
    const checked = checkTree(workspace, { hide, unread, selection, progress: new ProgressLine("checking").show });
    if (!checked.report.ok) process.exitCode = EXIT_FAULT;
    await print(await format(checked, options.output, workspace.files.root));
  });
}

export function addCheck(program: Command): void {
  const command = program
    .command("check")
    .description("report every fault in the tree, once each")
    .argument("[glob]", "only the nodes whose id matches")
    .addOption(statesOption())
    .option("--unread", "also list the keys that no state reads")
    .option("--allow-unknown", "accept a node that needs Salt or a key to be checked in full")
    .addOption(hideOption())
    .addOption(outputOption(FORMATS));
  addTreeOptions(addSelectionOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["check", "every node and class; the exit status is 1 on any error or warning"],
        ["check --grains-by-node grains.json --states /srv/salt", "with real grains, and every minion's states"],
        ["check 'web*' --where site=ams", "only what these nodes meet"],
        ["check --output github", "as annotations on a pull request, in GitHub Actions"],
      ),
    );
}
