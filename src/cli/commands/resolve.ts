import type { Command } from "commander";
import { nodeOf } from "../../engine/request.js";
import { selectKey } from "../../inspect/select.js";
import { DATA_FORMATS, type DataFormat, formatData } from "../../yaml/format.js";
import { withSite } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { print, printDiagnostics } from "../output.js";

interface Options extends TreeOptions {
  readonly class?: readonly string[];
  readonly key?: string;
  readonly output: DataFormat;
}

async function run(id: string | undefined, options: Options, command: Command): Promise<void> {
  if ((id === undefined) === (options.class === undefined)) command.error("error: give either a node or --class");
  await withSite(options, async (site) => {
    const attempt = site.read({}, (request) =>
      id === undefined ? request.attemptClasses(options.class ?? [], site.inputs.inputsOf("")) : request.attempt(id),
    );
    const node = nodeOf(attempt);
    printDiagnostics(node.warnings);
    const pillar = node.extPillar();
    const value = options.key === undefined ? pillar : selectKey(pillar, options.key, node.name);
    await print(formatData(value, options.output));
  });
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
