import { join } from "node:path";
import type { Command } from "commander";
import type { ValueMap } from "../../../base/values/value.js";
import { SETTINGS_FILE } from "../../../model/settings.js";
import { formatData } from "../../../yaml/format.js";
import { examples } from "../options.js";
import { EXIT_FAULT, print, printMessage } from "../output.js";

function refuse(reason: string): void {
  printMessage(`error: nothing was written: ${reason}\n`);
  process.exitCode = EXIT_FAULT;
}

/** Says whether it wrote the files. */
async function write(
  folder: string,
  files: Readonly<Record<string, string>>,
  others: readonly string[] = [],
): Promise<boolean> {
  const { firstPresent, writeTree } = await import("../init/write-tree.js");
  const obstacle = firstPresent(folder, [...Object.keys(files), ...others]);
  if (obstacle !== undefined) {
    refuse(`${obstacle} is there already`);
    return false;
  }
  writeTree(folder, files);
  await print(
    Object.keys(files)
      .map((path) => `wrote ${join(folder, path)}\n`)
      .join(""),
  );
  return true;
}

async function startTree(folder: string): Promise<void> {
  const { STARTER_TREE } = await import("../init/starter-tree.js");
  // An example node beside someone's own would change what their tree's minions get.
  if (await write(folder, STARTER_TREE, ["nodes"])) await print("\nIn that folder, try: pillarclass resolve web01\n");
}

async function describeTree(folder: string, settings: ValueMap): Promise<void> {
  const text = settings.size === 0 ? "# This tree needs no settings yet.\n" : formatData(settings, "yaml");
  if (!(await write(folder, { [SETTINGS_FILE]: text }))) return;
  const needed = (await import("../init/still-needed.js")).stillNeeded(folder);
  const list = needed.length === 0 ? "" : `Still needed:\n${needed.map((line) => `- ${line}\n`).join("")}\n`;
  await print(`\n${text}\n${list}In that folder, try: pillarclass check\n`);
}

async function run(folder: string): Promise<void> {
  const { settingsFor } = await import("../init/existing-tree.js");
  try {
    const settings = settingsFor(folder);
    await (settings === undefined ? startTree(folder) : describeTree(folder, settings));
  } catch (error) {
    if (error instanceof Error && "syscall" in error) return refuse(error.message);
    throw error;
  }
}

export function addInit(program: Command): void {
  program
    .command("init")
    .description(
      "write the settings of a tree that is there, or else a small tree to start from; it overwrites nothing",
    )
    .argument("[dir]", "the folder, which is made if it is missing", ".")
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["init /srv/saltclass", "a new tree, where Salt looks by default"],
        ["init", "in a site's repository: its pillarclass.yml"],
      ),
    );
}
