import type { Command } from "commander";
import { describePosition, printable } from "../../../base/diagnostics/render.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import type { RenamePlan } from "../../../reports/rename/plan.js";
import { count, reportJson } from "../formats/words.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, statesOption, type TreeFlags } from "../options.js";
import { print, printDiagnostics } from "../output.js";
import { ProgressLine } from "../progress.js";
import { hideOption } from "../showing.js";

interface RenameFlags extends TreeFlags {
  readonly class?: boolean;
  readonly dryRun?: boolean;
  readonly hide: Hiding;
  readonly output: "text" | "json";
}

function planText({ edits, moves, nodes }: RenamePlan, isDryRun: boolean): string {
  const places = edits.map(({ position }) => describePosition(position));
  const width = places.reduce((widest, { length }) => Math.max(widest, length), 0);
  const lines = [
    ...edits.map(({ old, text }, index) => `${places[index]?.padEnd(width)}  ${old} -> ${text}`),
    ...moves.map(({ from, to }) => `${from} -> ${to}`),
  ];
  const files = new Set([...edits.map(({ file }) => file), ...moves.map(({ from }) => from)]);
  const summary = `${isDryRun ? "Would change" : "Changed"} ${count(files.size, "file")}. Compared ${count(nodes, "node")} before and after.`;
  return `${lines.map(printable).join("\n")}\n\n${summary}\n`;
}

async function run(from: string, to: string, flags: RenameFlags, command: Command): Promise<void> {
  const { dryRun = false, hide } = flags;
  if (flags.rev !== undefined && !dryRun)
    command.error("error: a revision cannot be changed, so --rev needs --dry-run");
  const { planRename } = await import("../../../reports/rename/rename.js");
  const { applyRename } = await import("../../../reports/rename/apply.js");
  await withWorkspace(flags, async (workspace) => {
    const progress = new ProgressLine("comparing").show;
    const plan = planRename(workspace, { kind: flags.class ? "class" : "key", from, to }, { hide, progress });
    if (!dryRun) {
      // A signal that has a handler waits until the files are written, and so cannot leave half of them changed.
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => {});
      applyRename(workspace.files.root, plan);
    }
    printDiagnostics(plan.warnings);
    await print(flags.output === "json" ? reportJson(plan) : planText(plan, dryRun));
  });
}

export function addRename(program: Command): void {
  const command = program
    .command("rename")
    .description("rename a key or a class in every file, if nothing else changes by that")
    .argument("<old>", "a key's path such as a:b, or a class")
    .argument("<new>", "the key's new last part, or the class's new name")
    .option("--class", "rename a class, or in a plain pillar an SLS file")
    .option("--dry-run", "list the edits, and change no file")
    .option("--allow-unknown", "go on where a line or a node can be checked only in part")
    .addOption(statesOption())
    .addOption(hideOption())
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["rename --dry-run nginx:workers processes", "what it takes to call that key nginx:processes"],
        ["rename --class roles.db roles.database", "move a class, and edit the lines that include it"],
      ),
    );
}
