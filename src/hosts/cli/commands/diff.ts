import type { Command } from "commander";
import { recordValue } from "../../../base/values/record.js";
import type { Value } from "../../../base/values/value.js";
import type { DifferenceOf } from "../../../reports/diff/difference.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { RevisionError } from "../../../sources/git/checkout.js";
import type { WorkspaceOptions } from "../../../workspace/options.js";
import { formatData } from "../../../yaml/format.js";
import { withRoot, withWorkspace } from "../open.js";
import { addTreeOptions, collect, examples, outputOption } from "../options.js";
import { coloursFor, EXIT_FAULT, paletteFor, print, WrongCall } from "../output.js";
import { ProgressLine } from "../progress.js";
import { hideOption } from "../showing.js";

const FORMATS = ["text", "json", "markdown"] as const;

interface Options extends WorkspaceOptions {
  readonly output: (typeof FORMATS)[number];
  readonly hide: Hiding;
  readonly ignore?: readonly string[];
  readonly merged?: boolean;
  readonly exitCode?: boolean;
}

async function format(difference: DifferenceOf<Value>, output: Options["output"]): Promise<string> {
  if (output === "markdown") return (await import("../formats/diff-markdown.js")).diffMarkdown(difference);
  if (output === "json") return formatData(recordValue(difference), "json");
  const { diffText } = await import("../formats/diff-text.js");
  return diffText(difference, coloursFor(process.stdout), paletteFor(process.stdout));
}

async function run(before: string | undefined, after: string | undefined, options: Options): Promise<void> {
  const { diffSides } = await import("../../../reports/diff/diff.js");
  const { findSides } = await import("../../../reports/diff/sides.js");
  const { hide, ignore, merged } = options;
  let sides: ReturnType<typeof findSides>;
  try {
    sides = findSides(withRoot(options), before, after);
  } catch (error) {
    throw error instanceof RevisionError ? new WrongCall(error.diagnostics) : error;
  }
  await withWorkspace({ ...options, files: sides[1].files }, async (workspace) => {
    const progress = new ProgressLine("comparing").show;
    const difference = diffSides(workspace, sides, { hide, ignore, merged, progress });
    const { nodes } = difference;
    const failing = options.exitCode ? Object.values(nodes) : [nodes.broken, nodes.notCompared];
    if (failing.some((ids) => ids.length > 0)) process.exitCode = EXIT_FAULT;
    await print(await format(difference, options.output));
  });
}

export function addDiff(program: Command): void {
  const command = program
    .command("diff")
    .description("show what changes, and for which nodes")
    .argument("[old]", "a git revision or a folder (default: HEAD)")
    .argument("[new]", "a git revision or a folder (default: the working tree)")
    .addOption(hideOption("secrets"))
    .option("--ignore <a:b>", "leave out a key, or classes, states or environment (repeatable)", collect)
    .option("--merged", "compare what minions get once Salt has merged its own pillar in")
    .option("--exit-code", "exit with 1 unless every node is unchanged")
    .addOption(outputOption(FORMATS));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["diff", "what your edits change"],
        ["diff origin/main HEAD --output markdown", "for a pull request"],
        ["diff --ignore classes --exit-code", "prove that a refactoring changes no value"],
        ["diff /srv/saltclass . --hide none", "against the tree in production, with secrets shown"],
      ),
    );
}
