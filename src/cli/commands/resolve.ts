import type { Command } from "commander";
import { nodeOf } from "../../engine/request.js";
import { selectKey } from "../../inspect/select.js";
import { DATA_FORMATS, type DataFormat, formatData } from "../../yaml/format.js";
import { readInputs } from "../inputs.js";
import { openRequest } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { print, printDiagnostics } from "../output.js";

interface Options extends TreeOptions {
  readonly class?: readonly string[];
  readonly key?: string;
  readonly output: DataFormat;
}

async function run(id: string | undefined, options: Options, command: Command): Promise<void> {
  if ((id === undefined) === (options.class === undefined)) command.error("error: give either a node or --class");
  const request = openRequest(options);
  const inputs = readInputs(options)(id ?? "");
  const node = nodeOf(
    id === undefined ? request.attemptClasses(options.class ?? [], inputs) : request.attempt(id, inputs),
  );
  printDiagnostics(node.warnings);
  const result = node.extPillar();
  await print(
    formatData(options.key === undefined ? result : selectKey(result, options.key, node.name), options.output),
  );
}

export function addResolve(program: Command): void {
  const command = program
    .command("resolve")
    .description("print a node's pillar, as ext_pillar returns it")
    .argument("[node]", "the node's id")
    .option("--class <names...>", "resolve these classes, with no node")
    .option("--key <a:b>", "print only this value")
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["resolve web01.ams", "everything that one node gets"],
        ["resolve db01.ams --key postgres:port --output json", "one value"],
        ["resolve --class sites.ams roles.web", "what a node with these classes would get"],
      ),
    );
}
