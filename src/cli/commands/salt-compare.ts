import { readFileSync } from "node:fs";
import { isError } from "../../diagnostics/diagnostic.js";
import { printable, summarize } from "../../diagnostics/render.js";
import { fault } from "../../diagnostics/tree-error.js";
import { openEngine } from "../../engine/engine.js";
import { Fleet } from "../../engine/fleet.js";
import { type Comparison, compareFleet, type Difference, type Failure } from "../../hosts/salt/setup/compare.js";
import { Dump } from "../../hosts/salt/setup/dump.js";
import { installedSalt } from "../../hosts/salt/setup/installed-salt.js";
import { decodeFile } from "../../sources/text.js";
import { keyText } from "../../values/json.js";
import { pythonRepr } from "../../values/python.js";
import type { Value, ValueMap } from "../../values/value.js";
import { formatData } from "../../yaml/format.js";
import { parseJson } from "../../yaml/json-data.js";
import { readInputs } from "../inputs.js";
import { overridesFrom, rootFrom } from "../open.js";
import type { TreeOptions } from "../options.js";
import { coloursFor, EXIT_FAULT, print, printDiagnostics } from "../output.js";
import { showProgress } from "../progress.js";
import { nameNodes } from "./salt-record.js";

export interface CompareOptions extends TreeOptions {
  readonly python?: string;
  readonly against?: string;
  readonly output: "text" | "json";
}

function errorsOf({ pillarclass }: Failure): string | undefined {
  return pillarclass?.filter(isError).map(summarize).join("; ");
}

function block(heading: string, salt: string, ours: string): string {
  const { bold, red, green } = coloursFor(process.stdout);
  return `${bold(printable(heading))}\n  salt         ${red(printable(salt))}\n  pillarclass  ${green(printable(ours))}\n\n`;
}

function describeDifference({ key, salt, pillarclass, nodes }: Difference): string {
  const show = (value: Value | undefined): string => (value === undefined ? "(no such key)" : pythonRepr(value));
  return block(`${key} on ${nameNodes(nodes)}`, show(salt), show(pillarclass));
}

function describeFailure(failure: Failure): string {
  const show = (error: string | undefined): string => (error === undefined ? "resolves it" : `fails: ${error}`);
  return block(failure.node, show(failure.salt), show(errorsOf(failure)));
}

function asText({ same, total, differences, failures }: Comparison, other: string): string {
  const counts = `${same} the same, ${total - same - failures.length} different, ${failures.length} failing`;
  const summary = `${total} ${total === 1 ? "node" : "nodes"} against ${printable(other)}: ${counts}\n`;
  return [...differences.map(describeDifference), ...failures.map(describeFailure), summary].join("");
}

function record(fields: Readonly<Record<string, Value | undefined>>): ValueMap {
  return new Map(Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

function asJson({ saltVersion, same, total, differences, failures }: Comparison): string {
  const report = record({
    salt: saltVersion,
    nodes: total,
    same,
    differences: differences.map((difference) => record({ ...difference })),
    failures: failures.map((failure) => record({ ...failure, pillarclass: errorsOf(failure) })),
  });
  return formatData(report, "json");
}

export async function run(glob: string | undefined, options: CompareOptions): Promise<void> {
  const { against, python } = options;
  const dump = against === undefined ? undefined : (parseJson(decodeFile(against, readFileSync(against))) as ValueMap);
  const ids = Array.from(dump?.keys() ?? [], keyText);
  const request = openEngine(rootFrom(options), overridesFrom(options)).request({ inputsOf: readInputs(options), ids });
  const fleet = new Fleet(request, { glob, progress: (done, total) => showProgress("comparing", done, total) });
  if (fleet.requireListed().ids.length === 0) throw fault("node-not-found", "there is no node to compare", []);
  const reference =
    dump === undefined
      ? await installedSalt(request, fleet.ids, { python, gpgKeydir: undefined })
      : new Dump(dump, (node) => node.extPillar());
  const comparison = await compareFleet(fleet, reference);
  const faults = [...fleet.faults, ...comparison.failures.flatMap(({ pillarclass }) => pillarclass ?? [])];
  printDiagnostics(faults);
  if (comparison.same < comparison.total || faults.length > 0) process.exitCode = EXIT_FAULT;
  const other = against ?? `Salt ${comparison.saltVersion}`;
  await print(options.output === "json" ? asJson(comparison) : asText(comparison, other));
}
