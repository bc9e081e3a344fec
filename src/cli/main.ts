#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { addInventory } from "./commands/inventory.js";
import { addResolve } from "./commands/resolve.js";
import { addSaltCommands } from "./commands/salt.js";
import { addTop } from "./commands/top.js";
import { examples } from "./options.js";
import { runProgram } from "./run.js";

const program = new Command("pillarclass")
  .description("Resolves nodes that inherit from classes into Salt pillars and states.")
  .version(manifest.version)
  .exitOverride()
  .showHelpAfterError("(add --help for the options and examples)")
  .addHelpText(
    "after",
    examples(["resolve web01.ams", "one node's pillar"], ["inventory --output json", "every node's"]),
  );

for (const add of [addResolve, addTop, addInventory, addSaltCommands]) add(program);

await runProgram(program);
