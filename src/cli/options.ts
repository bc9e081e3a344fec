import { type Command, Option } from "commander";
import { DIALECT_NAMES, type DialectName } from "../dialects/dialects.js";

export interface TreeOptions {
  readonly root?: string;
  readonly strict?: boolean;
  readonly dialect?: DialectName;
  readonly classesDir?: string;
  readonly nodesDir?: string;
  readonly grains?: string;
  readonly grainsByNode?: string;
  readonly pillar?: string;
}

/** The options of every command that reads a tree. */
export function addTreeOptions(command: Command): Command {
  return command
    .optionsGroup("The tree:")
    .option("--root <dir>", "the tree (default: $PILLARCLASS_ROOT, else the nearest one upward)")
    .option("--strict", "make warnings errors")
    .addOption(new Option("--dialect <name>", "the tree's language").choices(DIALECT_NAMES))
    .option("--classes-dir <dir>", "where the classes are, from the root")
    .option("--nodes-dir <dir>", "where the nodes are, from the root")
    .optionsGroup("What templates see:")
    .option("--grains <file>", "a YAML or JSON map of grains, for every node")
    .option("--grains-by-node <file>", "a map from id to grains, laid over --grains")
    .option("--pillar <file>", "a YAML or JSON map: the host's own pillar")
    .optionsGroup("Options:");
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
