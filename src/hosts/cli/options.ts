import { type Command, Option } from "commander";
import { DIALECT_NAMES } from "../../workspace/dialects.js";
import type { WorkspaceOptions } from "../../workspace/options.js";

/** The flags of a command that reads a tree. */
export type TreeFlags = WorkspaceOptions & {
  readonly [Input in "grains" | "grainsByNode" | "pillar" | "pillarByNode" | "answers" | "ids"]?: string;
};

/** The options of every command that reads a tree. */
export function addTreeOptions(command: Command): Command {
  return command
    .optionsGroup("The tree:")
    .option("--root <dir>", "the tree (default: $PILLARCLASS_ROOT, else the nearest one upward)")
    .option("--rev <revision>", "read the tree as it is in a git revision")
    .option("--env <name>", "the request's environment, which also replaces __env__ in --root")
    .option("--strict", "make warnings errors")
    .addOption(new Option("--dialect <name>", "the tree's language").choices(DIALECT_NAMES))
    .option("--classes-dir <dir>", "where the classes are, from the root")
    .option("--nodes-dir <dir>", "where the nodes are, from the root")
    .optionsGroup("In place of Salt:")
    .option("--recorded <dir>", "what `salt record` wrote; the options below override its parts")
    .option("--grains <file>", "a YAML or JSON map of grains, for every node")
    .option("--grains-by-node <file>", "a map from id to grains, laid over --grains")
    .option("--pillar <path>", "Salt's own pillar: a YAML or JSON map, or a folder with a top.sls")
    .option("--pillar-by-node <file>", "a map from id to pillar, laid over a --pillar file")
    .option("--answers <file>", "what Salt's functions would return")
    .option("--ids <file>", "minions that may have no file: one id a line, or salt-key's JSON")
    .optionsGroup("Keys:")
    .option("--gpg-keydir <dir>", "decrypt PGP values with the keys in this folder")
    .option("--sops-age-key-file <file>", "open SOPS files with this age key")
    .optionsGroup("Options:")
    .option("--profile", "show where the time went, on standard error");
}

/** The first format is the default. */
export function outputOption(formats: readonly string[]): Option {
  return new Option("-o, --output <format>", "what to print").choices(formats).default(formats[0]);
}

/** For an option that may be given many times. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}

/** The end of a command's help. Each example is a command line, less our name, and what it does. */
export function examples(...lines: readonly (readonly [command: string, purpose: string])[]): string {
  return `\nExamples:\n${lines.map(([command, purpose]) => `  # ${purpose}\n  pillarclass ${command}`).join("\n\n")}`;
}

/** For a command that reads states. */
export function statesOption(): Option {
  return new Option("--states <dir>", "where the states are, in place of file_roots; may be repeated").argParser(
    collect,
  );
}
