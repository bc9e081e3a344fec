import { realpathSync } from "node:fs";
import { relative } from "node:path";
import type { Command } from "commander";
import { openEngine } from "../../engine/engine.js";
import { readInputs } from "../inputs.js";
import { overridesFrom, rootFrom } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { EXIT_FAULT, paletteFor, print } from "../output.js";
import { showProgress } from "../progress.js";

const FORMATS = ["text", "json", "github"] as const;

interface Options extends TreeOptions {
  readonly output: (typeof FORMATS)[number];
}

/** Annotations name files from the top of the checkout, which has no `.git` where the runner had no git. */
async function folderInCheckout(root: string): Promise<string> {
  const repository = (await import("../../sources/git/repository.js")).Repository.around(root);
  const top = typeof repository === "string" ? process.env.GITHUB_WORKSPACE || process.cwd() : repository.top;
  return relative(top, realpathSync(root));
}

async function run(options: Options): Promise<void> {
  const { checkTree } = await import("../../inspect/check/check.js");
  const { checkAnnotations, checkText } = await import("../reports/check-report.js");
  const { reportJson } = await import("../reports/words.js");
  const root = rootFrom(options);
  const engine = openEngine(root, overridesFrom(options));
  const report = checkTree(engine, readInputs(options), showProgress.bind(null, "checking"));
  if (!report.ok) process.exitCode = EXIT_FAULT;
  if (options.output === "github") await print(checkAnnotations(report, await folderInCheckout(root)));
  else await print(options.output === "json" ? reportJson(report) : checkText(report, paletteFor(process.stdout)));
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
