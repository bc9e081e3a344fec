import { join } from "node:path";
import type { Command } from "commander";
import { examples } from "../options.js";
import { EXIT_FAULT, print, printMessage } from "../output.js";

function refuse(reason: string): void {
  printMessage(`error: nothing was written: ${reason}\n`);
  process.exitCode = EXIT_FAULT;
}

async function run(folder: string): Promise<void> {
  const { STARTER_TREE } = await import("../init/starter-tree.js");
  const { obstaclesIn, writeTree } = await import("../init/write-tree.js");
  const paths = Object.keys(STARTER_TREE);
  try {
    const [obstacle] = obstaclesIn(folder, paths);
    if (obstacle !== undefined) return refuse(`${obstacle} is there already, and init only starts a new tree`);
    writeTree(folder, STARTER_TREE);
  } catch (error) {
    if (error instanceof Error && "syscall" in error) return refuse(error.message);
    throw error;
  }
  const written = paths.map((path) => `wrote ${join(folder, path)}\n`);
  await print(`${written.join("")}\nIn that folder, try: pillarclass resolve web01\n`);
}

export function addInit(program: Command): void {
  program
    .command("init")
    .description("write a small tree to start from, with a CI job; it overwrites nothing")
    .argument("[dir]", "the folder, which is made if it is missing", ".")
    .action(run)
    .addHelpText("after", examples(["init /srv/saltclass", "a new tree, where Salt looks by default"]));
}
