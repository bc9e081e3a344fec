import type { Command } from "commander";
import { selectKey } from "../../../reports/select.js";
import type { Site } from "../../../workspace/site.js";
import { DATA_FORMATS, type DataFormat, formatData } from "../../../yaml/format.js";
import { withSite } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { EXIT_FAULT, print, printDiagnostics } from "../output.js";
import { addPillarOptions, hidingFaults, type PillarOptions, showingOf } from "../showing.js";

interface Options extends TreeOptions, PillarOptions {
  readonly class?: readonly string[];
  readonly key?: string;
  readonly output: DataFormat;
}

async function printPillar(site: Site, id: string | undefined, options: Options): Promise<void> {
  const { options: requestOptions, show } = await showingOf(options);
  const { pillar, diagnostics } = site.read(requestOptions, (request) => {
    if (id !== undefined) return show(request, request.attempt(id));
    const inputs = site.inputs.inputsOf("");
    return show(request, request.attemptClasses(options.class ?? [], inputs), inputs);
  });
  printDiagnostics(diagnostics);
  if (pillar === undefined) {
    process.exitCode = EXIT_FAULT;
    return;
  }
  const value = options.key === undefined ? pillar : selectKey(pillar, options.key, id ?? "");
  await print(formatData(value, options.output));
}

async function run(id: string | undefined, options: Options, command: Command): Promise<void> {
  if ((id === undefined) === (options.class === undefined)) command.error("error: give either a node or --class");
  const printing = withSite(options, (site) => printPillar(site, id, options));
  await hidingFaults(options.hide, printing);
}

export function addResolve(program: Command): void {
  const command = program
    .command("resolve")
    .description("print a node's pillar, as ext_pillar returns it")
    .argument("[node]", "the node's id")
    .option("--class <names...>", "resolve these classes, with no node")
    .option("--key <a:b>", "print only this value")
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(addPillarOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["resolve web01.ams", "everything that one node gets"],
        ["resolve db01.ams --key postgres:port --output json", "one value"],
        ["resolve web01.ams --pillar /srv/pillar --merged --hide secrets", "all that the minion gets, fit to paste"],
        ["resolve --class sites.ams roles.web", "what a node with these classes would get"],
      ),
    );
}
