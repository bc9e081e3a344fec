import { type Command, InvalidArgumentError } from "commander";
import { isError } from "../../../base/diagnostics/diagnostic.js";
import { printable } from "../../../base/diagnostics/render.js";
import { SourceFile } from "../../../base/diagnostics/source.js";
import { TreeError } from "../../../base/diagnostics/tree-error.js";
import type { Condition } from "../../../reports/filter.js";
import { parseData } from "../../../yaml/data.js";
import { formatData } from "../../../yaml/format.js";
import { withSite } from "../open.js";
import { addTreeOptions, collect, examples, outputOption, type TreeOptions } from "../options.js";
import { EXIT_FAULT, print, printDiagnostics } from "../output.js";
import { ProgressLine } from "../progress.js";

interface Options extends TreeOptions {
  readonly class?: readonly string[];
  readonly state?: readonly string[];
  readonly where?: readonly Condition[];
  readonly output: "text" | "json";
}

/** A shell has no types, so `version=16` finds the number and the text. */
function addCondition(written: string, earlier: readonly Condition[] = []): Condition[] {
  const [, key, text] = /^([^=]+)=(.*)$/s.exec(written) ?? [];
  if (key === undefined || text === undefined) throw new InvalidArgumentError("Write it as a:b=value.");
  try {
    // YAML would take `#ops` or `a #b` for less than it is.
    const typed = /(?:^|\s)#/.test(text) ? text : parseData(new SourceFile("--where", text));
    return [...earlier, { key, values: [text, typed] }];
  } catch (error) {
    if (!(error instanceof TreeError)) throw error;
    return [...earlier, { key, values: [text] }];
  }
}

async function run(glob: string | undefined, options: Options): Promise<void> {
  const { filterNodes } = await import("../../../reports/filter.js");
  const filter = { glob, classes: options.class ?? [], states: options.state ?? [], where: options.where ?? [] };
  await withSite(options, async (site) => {
    const { ids, diagnostics } = filterNodes(site, filter, new ProgressLine("resolving").show);
    printDiagnostics(diagnostics);
    if (diagnostics.some(isError)) process.exitCode = EXIT_FAULT;
    await print(options.output === "json" ? formatData(ids, "json") : ids.map((id) => `${printable(id)}\n`).join(""));
  });
}

export function addNodes(program: Command): void {
  const command = program
    .command("nodes")
    .description("list the nodes, or those that pass every filter")
    .argument("[glob]", "only the nodes whose id matches")
    .option("--class <name>", "has this class; may be a glob, and be repeated", collect)
    .option("--state <name>", "has this state; may be a glob, and be repeated", collect)
    .option("--where <a:b=value>", "has this value, or a list that holds it; may be repeated", addCondition)
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["nodes --class services.nginx", "whom a class reaches"],
        ["nodes '*.ams' --state backup", "some of one site"],
        ["nodes --where firewall:allow=443 --where site:name=fra", "by their values"],
      ),
    );
}
