import type { Command } from "commander";
import { type Diagnostic, isError } from "../../../base/diagnostics/diagnostic.js";
import { printable } from "../../../base/diagnostics/render.js";
import { splitPath, valueAt } from "../../../base/values/path.js";
import type { ValueMap } from "../../../base/values/value.js";
import { noMinions, selectKey } from "../../../reports/select.js";
import { Fleet } from "../../../workspace/fleet.js";
import type { Site } from "../../../workspace/site.js";
import { DATA_FORMATS, type DataFormat } from "../../../yaml/format.js";
import { someOf } from "../formats/words.js";
import { MapStream } from "../map-stream.js";
import { withSite } from "../open.js";
import { addTreeOptions, examples, outputOption, type TreeOptions } from "../options.js";
import { EXIT_FAULT, print, printDiagnostics, printMessage } from "../output.js";
import { ProgressLine } from "../progress.js";
import { addPillarOptions, hidingFaults, type PillarOptions, showingOf } from "../showing.js";

interface Options extends TreeOptions, PillarOptions {
  readonly key?: string;
  readonly output: DataFormat;
}

/** Prints each node as soon as it is resolved, so that a fleet of any size takes little memory. */
async function printInventory(site: Site, glob: string | undefined, options: Options): Promise<void> {
  const { key, output } = options;
  const showing = await showingOf(options);
  const request = site.begin(showing.options);
  const progress = new ProgressLine("resolving");
  const stream = new MapStream(output);
  const printed = new Set<string>();
  const report = (diagnostics: readonly Diagnostic[]): void => {
    if (diagnostics.length > 0) progress.clear();
    printDiagnostics(diagnostics, printed);
    if (diagnostics.some(isError)) process.exitCode = EXIT_FAULT;
  };
  const onAbsent = (found: Diagnostic): void => report([found]);
  const fleet = new Fleet(request, { glob, progress: progress.show, onAbsent }).requireListed();
  const segments = key === undefined ? [] : splitPath(key);
  const failed: string[] = [];
  const withoutKey: string[] = [];
  let lastPillar: ValueMap | undefined;

  report([...fleet.faults, ...noMinions(request)]);
  for (const attempt of fleet.attempts()) {
    const { id } = attempt;
    const { pillar, diagnostics } = showing.show(request, attempt);
    report(diagnostics);
    if (pillar === undefined) {
      failed.push(id);
      continue;
    }
    lastPillar = pillar;
    const value = valueAt(pillar, segments);
    if (process.stdout.isTTY) progress.clear();
    if (value === undefined) withoutKey.push(id);
    else await print(stream.entry(id, value));
  }
  // Before the closing brace, so that JSON from two states of the tree does not parse.
  site.end();

  const leftOut = (ids: readonly string[], why: string, names: string): void => {
    if (ids.length > 0) printMessage(`${ids.length} of ${fleet.ids.length} nodes ${why}, and are left out: ${names}\n`);
  };
  leftOut(failed, "failed", printable(failed.join(", ")));
  // A key that no node has is misspelt, and this throws the error that suggests another.
  if (stream.isEmpty && key !== undefined && lastPillar !== undefined)
    selectKey(lastPillar, key, withoutKey.at(-1) ?? "");
  leftOut(withoutKey, "lack the key", someOf(withoutKey, printable));
  if (failed.length === 0 || !stream.isEmpty) await print(stream.end());
}

async function run(glob: string | undefined, options: Options): Promise<void> {
  const printing = withSite(options, (site) => printInventory(site, glob, options));
  await hidingFaults(options.hide, printing);
}

export function addInventory(program: Command): void {
  const command = program
    .command("inventory")
    .description("print every node's pillar, by id")
    .argument("[glob]", "only the nodes whose id matches")
    .option("--key <a:b>", "print only this value of each node")
    .addOption(outputOption(DATA_FORMATS));
  addTreeOptions(addPillarOptions(command))
    .action(run)
    .addHelpText(
      "after",
      examples(
        ["inventory --output json", "the whole fleet"],
        ["inventory 'web*' --key nginx:workers", "one value of some nodes"],
      ),
    );
}
