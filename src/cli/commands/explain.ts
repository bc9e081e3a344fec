import type { Command } from "commander";
import { recordValue } from "../../values/record.js";
import { formatData } from "../../yaml/format.js";
import { readInputs } from "../inputs.js";
import { openRequest } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { coloursFor, print, printDiagnostics } from "../output.js";

interface Options extends TreeOptions {
  readonly output: "text" | "json";
}

async function run(id: string, key: string | undefined, options: Options): Promise<void> {
  const { explain } = await import("../../inspect/explain/explain.js");
  const { explainText } = await import("../reports/explain-text.js");
  const { explanation, warnings } = explain(openRequest(options), id, key, readInputs(options)(id));
  printDiagnostics(warnings);
  await print(
    options.output === "json"
      ? formatData(recordValue(explanation), "json")
      : explainText(explanation, coloursFor(process.stdout)),
  );
}

export function addExplain(program: Command): void {
  const command = program
    .command("explain")
    .description("show where a node's values, classes and states came from")
    .argument("<node>", "the node's id")
    .argument("[key]", "a path such as a:b, or the name of a class or a state")
    .addOption(outputOption(["text", "json"]));
  addTreeOptions(command)
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["explain db01.ams postgres:port", "the line that set a value, its references, and what it overrode"],
        ["explain db01.ams base.ssh", "why a class is there"],
        ["explain db01.fra states", "why each state is there, or was taken back"],
      ),
    );
}
