import { isError } from "../../../base/diagnostics/diagnostic.js";
import { printable, summarize } from "../../../base/diagnostics/render.js";
import { fault } from "../../../base/diagnostics/tree-error.js";
import { keyText } from "../../../base/values/json.js";
import { pythonRepr } from "../../../base/values/python.js";
import type { Value, ValueMap } from "../../../base/values/value.js";
import { Hider } from "../../../reports/hiding/hider.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { Fleet } from "../../../workspace/fleet.js";
import { parseMap, readSource } from "../../../workspace/input-files.js";
import type { Workspace } from "../../../workspace/workspace.js";
import { formatData } from "../../../yaml/format.js";
import { type Comparison, compareFleet, type Difference, type Failure } from "../../salt/setup/compare.js";
import { Dump } from "../../salt/setup/dump.js";
import { installedSalt } from "../../salt/setup/installed-salt.js";
import { count, someOf } from "../formats/words.js";
import { withWorkspace } from "../open.js";
import type { TreeOptions } from "../options.js";
import { coloursFor, EXIT_FAULT, print, printDiagnostics } from "../output.js";
import { ProgressLine } from "../progress.js";

export interface CompareOptions extends TreeOptions {
  readonly python?: string;
  readonly against?: string;
  readonly hide: Hiding;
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
  return block(`${key} on ${someOf(nodes)}`, show(salt), show(pillarclass));
}

function describeFailure(failure: Failure): string {
  const show = (error: string | undefined): string => (error === undefined ? "resolves it" : `fails: ${error}`);
  return block(failure.node, show(failure.salt), show(errorsOf(failure)));
}

function asText({ same, total, differences, failures }: Comparison, other: string): string {
  const counts = `${same} the same, ${total - same - failures.length} different, ${failures.length} failing`;
  const summary = `${count(total, "node")} against ${printable(other)}: ${counts}\n`;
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

async function compare(workspace: Workspace, glob: string | undefined, options: CompareOptions): Promise<void> {
  const { against, python, gpgKeydir } = options;
  const dump = against === undefined ? undefined : parseMap(readSource(against));
  // A dump holds all that a minion gets, Salt's own pillar included.
  const ids = dump && [...(workspace.request().options.ids ?? []), ...Array.from(dump.keys(), keyText)];
  const request = workspace.request(ids && { merged: true, ids });
  const hider = new Hider(options.hide, [request]);
  const fleet = new Fleet(request, { glob, progress: new ProgressLine("comparing").show }).requireListed();
  if (fleet.ids.length === 0) {
    throw fault("node-not-found", "there is no node to compare", [], "name the minions with --ids or --grains-by-node");
  }
  const baseline = dump === undefined ? await installedSalt(request, fleet.ids, { python, gpgKeydir }) : new Dump(dump);
  const comparison = await compareFleet(fleet, baseline, hider);
  workspace.end();
  const faults = [...fleet.faults, ...comparison.failures.flatMap(({ pillarclass }) => pillarclass ?? [])];
  printDiagnostics(faults.map((each) => hider.diagnostic(each)));
  if (comparison.same < comparison.total || faults.length > 0) process.exitCode = EXIT_FAULT;
  const other = against ?? `Salt ${comparison.saltVersion}`;
  await print(options.output === "json" ? asJson(comparison) : asText(comparison, other));
}

export function run(glob: string | undefined, options: CompareOptions): Promise<void> {
  return withWorkspace(options, (workspace) => compare(workspace, glob, options));
}
