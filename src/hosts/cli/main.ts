#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { examples } from "./options.js";
import { runProgram } from "./run.js";

type AddCommand = (program: Command) => void;

/** The commands, in the order of the help. Each is loaded only when it is needed, since every start would pay for it. */
const COMMANDS: Readonly<Record<string, () => Promise<AddCommand>>> = {
  resolve: async () => (await import("./commands/resolve.js")).addResolve,
  top: async () => (await import("./commands/top.js")).addTop,
  highstate: async () => (await import("./commands/highstate.js")).addHighstate,
  inventory: async () => (await import("./commands/inventory.js")).addInventory,
  nodes: async () => (await import("./commands/nodes.js")).addNodes,
  values: async () => (await import("./commands/values.js")).addValues,
  find: async () => (await import("./commands/find.js")).addFind,
  rename: async () => (await import("./commands/rename.js")).addRename,
  secrets: async () => (await import("./commands/secrets.js")).addSecrets,
  explain: async () => (await import("./commands/explain.js")).addExplain,
  diff: async () => (await import("./commands/diff.js")).addDiff,
  check: async () => (await import("./commands/check.js")).addCheck,
  graph: async () => (await import("./commands/graph.js")).addGraph,
  lsp: async () => (await import("./commands/lsp.js")).addLsp,
  salt: async () => (await import("./commands/salt.js")).addSaltCommands,
  init: async () => (await import("./commands/init.js")).addInit,
  completion: async () => (await import("./commands/completion.js")).addCompletion,
};

const program = new Command("pillarclass")
  .description("Resolves nodes that inherit from classes into Salt pillars and states.")
  .version(manifest.version)
  .exitOverride()
  .showHelpAfterError("(add --help for the options and examples)")
  .addHelpText(
    "after",
    examples(
      ["resolve web01.ams", "one node's pillar"],
      ["explain db01.ams postgres:port", "where a value came from"],
      ["diff", "what your edits change, and for which nodes"],
      ["check", "every fault in the tree"],
    ),
  );

/** The help, a misspelt command and shell completion need them all. */
function commandsFor([first = ""]: readonly string[]): string[] {
  if (first === "--version") return [];
  return Object.hasOwn(COMMANDS, first) && first !== "completion" ? [first] : Object.keys(COMMANDS);
}

async function main(): Promise<void> {
  for (const name of commandsFor(process.argv.slice(2))) (await COMMANDS[name]?.())?.(program);
  await runProgram(program);
}

void main();
