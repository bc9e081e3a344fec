import { Argument, type Command, Option } from "commander";
import { examples } from "../options.js";
import { print } from "../output.js";

const SHELL_NAMES = ["bash", "zsh", "fish"] as const;

/** Only the shells' scripts give these. */
interface CompletionFlags {
  readonly line?: string;
  readonly replaced?: string;
}

async function run(program: Command, name: (typeof SHELL_NAMES)[number], options: CompletionFlags): Promise<void> {
  const { SHELLS } = await import("../completion/shells.js");
  const shell = SHELLS[name];
  if (options.line === undefined) return print(shell.script);
  const { splitLine } = await import("../completion/words.js");
  const { findCursor } = await import("../completion/cursor.js");
  const { offerAt } = await import("../completion/candidates.js");
  const words = splitLine(options.line);
  const offer = await offerAt(findCursor(program, words));
  if (typeof offer === "string") return print(`${offer}\n`);
  const lines = offer.map((candidate) => `${shell.format(candidate, words, options.replaced ?? "")}\n`);
  return print(`words\n${lines.join("")}`);
}

export function addCompletion(program: Command): void {
  program
    .command("completion")
    .description("print the script that completes commands, nodes, classes and keys in a shell")
    .addArgument(new Argument("<shell>", "the shell").choices(SHELL_NAMES))
    .addOption(new Option("--line <text>", "complete this command line").hideHelp())
    .addOption(new Option("--replaced <text>", "the end of the line that bash replaces").hideHelp())
    .action((name, options) => run(program, name, options))
    .addHelpText(
      "after",
      examples(
        ["completion bash > /etc/bash_completion.d/pillarclass", "bash, for every user"],
        ['completion zsh > "$fpath[1]/_pillarclass"', "zsh"],
        ["completion fish > ~/.config/fish/completions/pillarclass.fish", "fish"],
      ),
    );
}
