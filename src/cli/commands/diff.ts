import { type Command, Option } from "commander";
import { openEngine } from "../../engine/engine.js";
import { type DifferenceOf, HIDINGS, type Hiding } from "../../inspect/diff/difference.js";
import { recordValue } from "../../values/record.js";
import type { Value } from "../../values/value.js";
import { formatData } from "../../yaml/format.js";
import { readInputs } from "../inputs.js";
import { overridesFrom, rootFrom } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { coloursFor, EXIT_FAULT, EXIT_USAGE, paletteFor, print, printDiagnostics } from "../output.js";
import { showProgress } from "../progress.js";

const FORMATS = ["text", "json", "markdown"] as const;

interface Options extends TreeOptions {
  readonly output: (typeof FORMATS)[number];
  readonly hide: Hiding;
  readonly exitCode?: boolean;
}

async function format(difference: DifferenceOf<Value>, output: Options["output"]): Promise<string> {
  if (output === "markdown") return (await import("../reports/diff-markdown.js")).diffMarkdown(difference);
  if (output === "json") return formatData(recordValue(difference), "json");
  const { diffText } = await import("../reports/diff-text.js");
  return diffText(difference, coloursFor(process.stdout), paletteFor(process.stdout));
}

async function run(before: string | undefined, after: string | undefined, options: Options): Promise<void> {
  const { diffSides } = await import("../../inspect/diff/diff.js");
  const { openSides, UnknownSide } = await import("../../inspect/diff/sides.js");
  const overrides = overridesFrom(options);
  try {
    const sides = openSides([before, after], () => openEngine(rootFrom(options), overrides), overrides);
    const difference = diffSides(sides, readInputs(options), options.hide, showProgress.bind(null, "comparing"));
    const failing = options.exitCode ? Object.values(difference.nodes).flat() : difference.nodes.broken;
    if (failing.length > 0) process.exitCode = EXIT_FAULT;
    await print(await format(difference, options.output));
  } catch (error) {
    if (!(error instanceof UnknownSide)) throw error;
    printDiagnostics(error.diagnostics);
    process.exitCode = EXIT_USAGE;
  }
}

export function addDiff(program: Command): void {
  const command = program
    .command("diff")
    .description("show what changes, and for which nodes")
    .argument("[old]", "a git revision or a folder (default: HEAD)")
    .argument("[new]", "a git revision or a folder (default: the working tree)")
    .addOption(new Option("--hide <values>", "which values to hide").choices(HIDINGS).default(HIDINGS[0]))
    .option("--exit-code", "exit with 1 unless every node is unchanged")
    .addOption(outputOption(FORMATS));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["diff", "what your edits change"],
        ["diff origin/main HEAD --output markdown", "for a pull request"],
        ["diff /srv/saltclass . --hide none", "against the tree in production, with secrets shown"],
      ),
    );
}
