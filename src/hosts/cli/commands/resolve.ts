import type { Command } from "commander";
import { type Attempter, type PillarRequest, resolvePillar } from "../../../reports/pillars.js";
import { DATA_FORMATS, type DataFormat, formatData } from "../../../yaml/format.js";
import { withWorkspace } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeFlags } from "../options.js";
import { print, printFaults } from "../output.js";
import { addPillarOptions } from "../showing.js";

interface ResolveFlags extends TreeFlags, PillarRequest {
  readonly class?: readonly string[];
  readonly output: DataFormat;
}

function run(id: string | undefined, key: string | undefined, flags: ResolveFlags, command: Command): Promise<void> {
  if ((id === undefined) === (flags.class === undefined)) command.error("error: give either a node or --class");
  if (key !== undefined && flags.key !== undefined) command.error("error: give the key only once");
  const attempter: Attempter = (request) =>
    id === undefined ? request.attemptClasses(flags.class ?? []) : request.attempt(id);
  return withWorkspace(flags, async (workspace) => {
    const { value, diagnostics } = resolvePillar(workspace, attempter, { ...flags, key: key ?? flags.key });
    printFaults(diagnostics);
    if (value !== undefined) await print(formatData(value, flags.output));
  });
}

export function addResolve(program: Command): void {
  const command = program
    .command("resolve")
    .description("print a node's pillar, as ext_pillar returns it")
    .argument("[node]", "the node's id")
    .argument("[key]", "print only the value at this path, such as a:b")
    .option("--class <names...>", "resolve these classes, with no node")
    .option("--key <a:b>", "the same as the key argument")
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(addPillarOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["resolve web01.ams", "everything that one node gets"],
        ["resolve db01.ams postgres:port --output json", "one value"],
        ["resolve web01.ams --pillar /srv/pillar --merged --hide secrets", "all that the minion gets, fit to paste"],
        ["resolve --class sites.ams roles.web", "what a node with these classes would get"],
      ),
    );
}
