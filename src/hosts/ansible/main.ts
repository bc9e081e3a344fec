#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../../../package.json" with { type: "json" };
import { toJson } from "../../base/values/json.js";
import { openWorkspace } from "../../workspace/workspace.js";
import { JSON_INDENT } from "../../yaml/format.js";
import { withRoot } from "../cli/open.js";
import { EXIT_FAULT, print, printDiagnostics } from "../cli/output.js";
import { runProgram } from "../cli/run.js";
import { hostVariables, listInventory } from "./inventory.js";

interface ScriptFlags {
  readonly list?: true;
  readonly host?: string;
}

async function run({ list, host }: ScriptFlags, command: Command): Promise<void> {
  if ((list === undefined) === (host === undefined)) command.error("error: give either --list or --host");
  // Ansible passes a script no options.
  const workspace = openWorkspace(withRoot({ gpgKeydir: process.env.PILLARCLASS_GPG_KEYDIR || undefined }));
  const { data, diagnostics } = host === undefined ? listInventory(workspace) : hostVariables(workspace, host);
  printDiagnostics(diagnostics);
  if (data === undefined) process.exitCode = EXIT_FAULT;
  else await print(`${toJson(data, process.stdout.isTTY ? JSON_INDENT : "")}\n`);
}

void runProgram(
  new Command("pillarclass-ansible")
    .description("An Ansible inventory script for the tree at $PILLARCLASS_ROOT, else the nearest one upward.")
    .version(manifest.version)
    .option("--list", "print every group, and every host's variables")
    .option("--host <node>", "print one host's variables")
    .exitOverride()
    .showHelpAfterError("(add --help for the options and an example)")
    .addHelpText("after", '\nExample:\n  ansible-inventory -i "$(which pillarclass-ansible)" --graph')
    .action(run),
);
