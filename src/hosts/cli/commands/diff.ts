import type { Command } from "commander";
import { recordValue } from "../../../base/values/record.js";
import type { Value } from "../../../base/values/value.js";
import type { DifferenceOf } from "../../../reports/diff/difference.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { RevisionError } from "../../../sources/git/checkout.js";
import type { WorkspaceOptions } from "../../../workspace/options.js";
import { formatData } from "../../../yaml/format.js";
import { withRoot, withWorkspace } from "../open.js";
import { addTreeOptions, collect, examples, outputOption, statesOption } from "../options.js";
import { coloursFor, EXIT_FAULT, paletteFor, print, WrongCall } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addSelectionOptions, type SelectionFlags, selectionFrom } from "../selection.js";
import { hideOption } from "../showing.js";

const FORMATS = ["text", "json", "markdown"] as const;

interface DiffFlags extends WorkspaceOptions, SelectionFlags {
  readonly nodes?: boolean;
  readonly output: (typeof FORMATS)[number];
  readonly hide: Hiding;
  readonly ignore?: readonly string[];
  readonly merged?: boolean;
  readonly exitCode?: boolean;
}

async function format(difference: DifferenceOf<Value>, { output, nodes = false }: DiffFlags): Promise<string> {
  if (output === "json") return formatData(recordValue(difference), "json");
  const outline = (await import("../formats/diff-outline.js")).outlineOf(difference, nodes);
  if (output === "markdown") return (await import("../formats/diff-markdown.js")).diffMarkdown(outline);
  const { diffText } = await import("../formats/diff-text.js");
  return diffText(outline, coloursFor(process.stdout), paletteFor(process.stdout));
}

async function report(difference: DifferenceOf<Value>, options: DiffFlags): Promise<void> {
  const { nodes } = difference;
  const failing = options.exitCode ? Object.values(nodes) : [nodes.broken, nodes.notCompared];
  if (failing.some((ids) => ids.length > 0)) process.exitCode = EXIT_FAULT;
  await print(await format(difference, options));
}

async function compareSides(before: string | undefined, after: string | undefined, options: DiffFlags): Promise<void> {
  const { diffSides } = await import("../../../reports/diff/diff.js");
  const { findSides } = await import("../../../reports/diff/sides.js");
  const { hide, ignore, merged } = options;
  let sides: ReturnType<typeof findSides>;
  try {
    sides = findSides(withRoot(options), before, after);
  } catch (error) {
    throw error instanceof RevisionError ? new WrongCall(error.diagnostics) : error;
  }
  const selection = selectionFrom(undefined, options);
  const progress = new ProgressLine("comparing").show;
  await withWorkspace({ ...options, files: sides[1].files }, (workspace) =>
    report(diffSides(workspace, sides, { hide, ignore, merged, selection, progress }), options),
  );
}

async function run(
  one: string | undefined,
  other: string | undefined,
  options: DiffFlags,
  command: Command,
): Promise<void> {
  if (!options.nodes) return compareSides(one, other, options);
  if (one === undefined || other === undefined)
    command.error("error: --nodes needs two ids, as in: diff --nodes web1 web2");
  if (Object.values(selectionFrom(undefined, options)).some(Boolean))
    command.error("error: --nodes takes no selection");
  const { diffNodes } = await import("../../../reports/diff/diff-nodes.js");
  await withWorkspace(options, (workspace) => report(diffNodes(workspace, one, other, options), options));
}

export function addDiff(program: Command): void {
  const command = program
    .command("diff")
    .description("show what changes, and for which nodes")
    .argument("[old]", "a git revision or a folder (default: HEAD)")
    .argument("[new]", "a git revision or a folder (default: the working tree)")
    .addOption(hideOption())
    .option("--nodes", "take the two arguments for ids, and compare those nodes")
    .addOption(statesOption())
    .option("--ignore <a:b>", "leave out a key, or classes, states, environment or highstate (repeatable)", collect)
    .option("--merged", "compare what minions get once Salt has merged its own pillar in")
    .option("--exit-code", "exit with 1 unless every node is unchanged")
    .addOption(outputOption(FORMATS));
  addTreeOptions(addSelectionOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["diff", "what your edits change"],
        ["diff origin/main HEAD --output markdown", "for a pull request"],
        ["diff --ignore classes --exit-code", "prove that a refactoring changes no value"],
        ["diff --nodes web01.ams web01.fra", "how two nodes differ"],
        ["diff /srv/saltclass . --hide none", "against the tree in production, with secrets shown"],
      ),
    );
}
