import { isError } from "../../diagnostics/diagnostic.js";
import { printable, summarize } from "../../diagnostics/render.js";
import { type Comparison, compareWithSalt, type Difference, type Failure } from "../../hosts/salt/setup/compare.js";
import { findSaltPython } from "../../hosts/salt/setup/salt-python.js";
import { selectNodes } from "../../inspect/select.js";
import { pythonRepr } from "../../values/python.js";
import type { Value, ValueMap } from "../../values/value.js";
import { formatData } from "../../yaml/format.js";
import { readInputs } from "../inputs.js";
import { openRequest, rootFrom } from "../open.js";
import type { TreeOptions } from "../options.js";
import { coloursFor, EXIT_FAULT, print, printDiagnostics } from "../output.js";
import { showProgress } from "../progress.js";

export interface CompareOptions extends TreeOptions {
  readonly python?: string;
  readonly output: "text" | "json";
}

const NODES_NAMED = 5;

function errorsOf({ pillarclass }: Failure): string | undefined {
  return pillarclass?.filter(isError).map(summarize).join("; ");
}

function block(heading: string, salt: string, ours: string): string {
  const { bold, red, green } = coloursFor(process.stdout);
  return `${bold(printable(heading))}\n  salt         ${red(printable(salt))}\n  pillarclass  ${green(printable(ours))}\n\n`;
}

function describeDifference({ key, salt, pillarclass, nodes }: Difference): string {
  const show = (value: Value | undefined): string => (value === undefined ? "(no such key)" : pythonRepr(value));
  const more = nodes.length > NODES_NAMED ? ` and ${nodes.length - NODES_NAMED} more` : "";
  return block(`${key} on ${nodes.slice(0, NODES_NAMED).join(", ")}${more}`, show(salt), show(pillarclass));
}

function describeFailure(failure: Failure): string {
  const show = (error: string | undefined): string => (error === undefined ? "resolves it" : `fails: ${error}`);
  return block(failure.node, show(failure.salt), show(errorsOf(failure)));
}

function asText({ saltVersion, same, total, differences, failures }: Comparison): string {
  const counts = `${same} the same, ${total - same - failures.length} different, ${failures.length} failing`;
  const summary = `${total} ${total === 1 ? "node" : "nodes"} against Salt ${printable(saltVersion)}: ${counts}\n`;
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
  const request = openRequest(options);
  const ids = selectNodes(request, glob);
  const comparison = await compareWithSalt({
    python: options.python ?? findSaltPython(),
    root: rootFrom(options),
    request,
    ids,
    inputsOf: readInputs(options),
    onProgress: (done) => showProgress("comparing", done, ids.length),
  });
  const faults = [...request.indexFaults(), ...comparison.failures.flatMap(({ pillarclass }) => pillarclass ?? [])];
  printDiagnostics(faults);
  if (comparison.same < comparison.total || faults.length > 0) process.exitCode = EXIT_FAULT;
  await print(options.output === "json" ? asJson(comparison) : asText(comparison));
}
