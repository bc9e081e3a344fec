#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { addCheck } from "./commands/check.js";
import { addCompletion } from "./commands/completion.js";
import { addDiff } from "./commands/diff.js";
import { addExplain } from "./commands/explain.js";
import { addFind } from "./commands/find.js";
import { addGraph } from "./commands/graph.js";
import { addHighstate } from "./commands/highstate.js";
import { addInit } from "./commands/init.js";
import { addInventory } from "./commands/inventory.js";
import { addNodes } from "./commands/nodes.js";
import { addResolve } from "./commands/resolve.js";
import { addSaltCommands } from "./commands/salt.js";
import { addSecrets } from "./commands/secrets.js";
import { addTop } from "./commands/top.js";
import { addValues } from "./commands/values.js";
import { examples } from "./options.js";
import { runProgram } from "./run.js";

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

const commands = [
  addResolve,
  addTop,
  addHighstate,
  addInventory,
  addNodes,
  addValues,
  addFind,
  addSecrets,
  addExplain,
  addDiff,
  addCheck,
  addGraph,
  addSaltCommands,
  addInit,
  addCompletion,
];
for (const add of commands) add(program);

void runProgram(program);
