import { existsSync, realpathSync } from "node:fs";
import { relative } from "node:path";
import type { Command } from "commander";
import { withSite } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { EXIT_FAULT, paletteFor, print } from "../output.js";
import { ProgressLine } from "../progress.js";

const FORMATS = ["text", "json", "github"] as const;

interface Options extends TreeOptions {
  readonly output: (typeof FORMATS)[number];
}

/** Annotations name files from the top of the checkout, which has no `.git` where the runner had no git. */
async function folderInCheckout(root: string): Promise<string> {
  const { Checkout } = await import("../../sources/git/checkout.js");
  const checkout = Checkout.around(root);
  const top = checkout instanceof Checkout ? checkout.top : process.env.GITHUB_WORKSPACE || process.cwd();
  return relative(top, existsSync(root) ? realpathSync(root) : root);
}

async function run(options: Options): Promise<void> {
  const { checkTree } = await import("../../inspect/check/check.js");
  const { checkAnnotations, checkText } = await import("../reports/check-report.js");
  const { reportJson } = await import("../reports/words.js");
  await withSite(options, async (site) => {
    const report = checkTree(site, { progress: new ProgressLine("checking").show });
    if (!report.ok) process.exitCode = EXIT_FAULT;
    if (options.output === "github")
      await print(checkAnnotations(report, await folderInCheckout(site.engine.files.root)));
    else await print(options.output === "json" ? reportJson(report) : checkText(report, paletteFor(process.stdout)));
  });
}

export function addCheck(program: Command): void {
  const command = program
    .command("check")
    .description("report every fault in the tree, once each")
    .addOption(outputOption(FORMATS));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["check", "every node and class; the exit status is 1 on any error or warning"],
        ["check --grains-by-node grains.json", "with each minion's real grains"],
        ["check --output github", "as annotations on a pull request, in GitHub Actions"],
      ),
    );
}
