import type { Command } from "commander";
import { addTreeOptions, examples, statesOption, type TreeFlags } from "../options.js";

/** The server reads the files in the editor, and never runs git, gpg or sops. */
const REFUSED = ["rev", "gpgKeydir", "sopsAgeKeyFile", "profile"];

async function run(
  { stdio: _stdio, clientProcessId: _id, ...flags }: TreeFlags & Record<"stdio" | "clientProcessId", unknown>,
  command: Command,
): Promise<void> {
  const refused = command.options.find(
    (option) => REFUSED.includes(option.attributeName()) && option.attributeName() in flags,
  );
  if (refused !== undefined) command.error(`error: the language server does not take ${refused.long}`);
  (await import("../../lsp/server.js")).serve(flags);
}

export function addLsp(program: Command): void {
  const command = program
    .command("lsp")
    .description("serve an editor over the Language Server Protocol")
    .option("--stdio", "speak on the standard input and output, which is also the default")
    .option("--clientProcessId <pid>", "end when this process does")
    .addOption(statesOption());
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["lsp --stdio", "what an editor runs; each open file's tree is found from its path"],
        ["lsp --stdio --grains-by-node grains.json", "with real grains, which also name a plain pillar's minions"],
      ),
    );
  for (const option of command.options) {
    if (REFUSED.includes(option.attributeName())) option.hideHelp();
    if (option.long === "--root") option.description = "the only tree to serve (default: that of each open file)";
  }
}
