import { existsSync } from "node:fs";
import { join } from "node:path";
import { isError } from "../../../base/diagnostics/diagnostic.js";
import { printable, summarize } from "../../../base/diagnostics/render.js";
import { fault } from "../../../base/diagnostics/tree-error.js";
import { keyText } from "../../../base/values/json.js";
import { toPlain } from "../../../base/values/plain.js";
import { pythonRepr } from "../../../base/values/python.js";
import type { Value, ValueMap } from "../../../base/values/value.js";
import { Hider } from "../../../reports/hiding/hider.js";
import type { Hiding } from "../../../reports/hiding/levels.js";
import { type Selection, Selector } from "../../../reports/selection.js";
import { Fleet } from "../../../workspace/fleet.js";
import { parseMap, readSource } from "../../../workspace/input-files.js";
import type { RequestOptions } from "../../../workspace/request.js";
import type { Workspace } from "../../../workspace/workspace.js";
import { formatData } from "../../../yaml/format.js";
import { pathsThatSaltDecrypts } from "../../salt/decrypt-pillar.js";
import {
  compareFleet,
  type FailingNode,
  type PillarDifference,
  type SaltComparison,
} from "../../salt/setup/compare.js";
import { Dump } from "../../salt/setup/dump.js";
import { adviceFor, lenientSettings } from "../../salt/setup/failing.js";
import { installedSalt } from "../../salt/setup/installed-salt.js";
import { describeMaster, type MasterFacts } from "../../salt/setup/master.js";
import type { SaltSite } from "../../salt/setup/site.js";
import { count, someOf } from "../formats/words.js";
import { withWorkspace } from "../open.js";
import type { TreeFlags } from "../options.js";
import { coloursFor, EXIT_FAULT, print, printDiagnostics } from "../output.js";
import { ProgressLine } from "../progress.js";

export interface CompareOptions extends TreeFlags {
  readonly configDir?: string;
  readonly masterless?: boolean;
  readonly python?: string;
  readonly against?: string;
  readonly hide: Hiding;
  readonly output: "text" | "json";
}

function errorsOf({ pillarclass }: FailingNode): string | undefined {
  return pillarclass?.filter(isError).map(summarize).join("; ");
}

/** Our errors on the nodes that Salt resolves, which are those that a switch would break. */
function newErrors(failures: readonly FailingNode[]): string[] {
  return failures.flatMap((failure) => (failure.salt === undefined ? (errorsOf(failure) ?? []) : []));
}

function block(heading: string, salt: string, ours: string): string {
  const { bold, red, green } = coloursFor(process.stdout);
  return `${bold(printable(heading))}\n  salt         ${red(printable(salt))}\n  pillarclass  ${green(printable(ours))}\n\n`;
}

function describeDifference({ key, salt, pillarclass, nodes }: PillarDifference): string {
  const show = (value: Value | undefined): string => (value === undefined ? "(no such key)" : pythonRepr(value));
  return block(`${key} on ${someOf(nodes)}`, show(salt), show(pillarclass));
}

function describeFailure(failure: FailingNode): string {
  const show = (error: string | undefined): string => (error === undefined ? "resolves it" : `fails: ${error}`);
  return block(failure.node, show(failure.salt), show(errorsOf(failure)));
}

function asText({ same, total, differences, failures }: SaltComparison, other: string): string {
  const counts = `${same} the same, ${total - same - failures.length} different, ${failures.length} failing`;
  const lines = adviceFor(newErrors(failures));
  const advice = lines.length === 0 ? "" : `${lines.join("\n")}\n\n`;
  const summary = `${count(total, "node")} against ${printable(other)}: ${counts}\n`;
  return [...differences.map(describeDifference), ...failures.map(describeFailure), advice, summary].join("");
}

function record(fields: Readonly<Record<string, Value | undefined>>): ValueMap {
  return new Map(Object.entries(fields).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]])));
}

function asJson({ saltVersion, same, total, differences, failures }: SaltComparison): string {
  const settings = lenientSettings(newErrors(failures)).map((line) => `${line}\n`);
  const report = record({
    salt: saltVersion,
    nodes: total,
    same,
    differences: differences.map((difference) => record({ ...difference })),
    failures: failures.map((failure) => record({ ...failure, pillarclass: errorsOf(failure) })),
    settings: settings.join("") || undefined,
  });
  return formatData(report, "json");
}

/** A master that is not named counts only where nothing else describes one. */
function masterOf(workspace: Workspace, site: SaltSite, options: CompareOptions): SaltSite | undefined {
  if (options.configDir !== undefined || options.masterless) return site;
  const isDescribed = options.against !== undefined || workspace.request().recorded !== undefined;
  return isDescribed || !existsSync(join(site.configDir, site.role)) ? undefined : site;
}

/** The tree as this master would serve it. The options still beat what the master knows. */
function underMaster(workspace: Workspace, master: MasterFacts): { workspace: Workspace; mode: RequestOptions } {
  const { options } = workspace;
  const isPlain = workspace.request().tree.kind === "plain";
  // SaltClass decrypts nothing itself, so only a plain pillar needs the master's keys.
  const gpgKeydir = options.gpgKeydir ?? (isPlain ? master.gpgKeydir : undefined);
  const grains = Object.fromEntries(Array.from(master.grains, ([id, map]) => [id, toPlain(map)]));
  const isGiven = options.grains !== undefined || options.grainsByNode !== undefined;
  const inputs = isGiven ? {} : { grainsByNode: grains, ids: options.ids ?? Object.keys(grains) };
  const mode = { refusesCiphertext: !master.isDecryptedLater, hostDecrypts: pathsThatSaltDecrypts(master.options) };
  return { workspace: workspace.at({ master: master.options, gpgKeydir }).with(inputs), mode: isPlain ? {} : mode };
}

async function compare(given: Workspace, site: SaltSite, selection: Selection, options: CompareOptions): Promise<void> {
  const { against, python } = options;
  const master = masterOf(given, site, options);
  const { workspace, mode } = master
    ? underMaster(given, await describeMaster(master))
    : { workspace: given, mode: {} };
  const dump = against === undefined ? undefined : parseMap(readSource(against));
  // A dump holds all that a minion gets, Salt's own pillar included.
  const ids = dump && [...(workspace.request().options.ids ?? []), ...Array.from(dump.keys(), keyText)];
  const request = workspace.request(ids ? { merged: true, ids } : mode);
  const hider = new Hider(options.hide, [request]);
  const selector = new Selector(request, selection);
  const progress = new ProgressLine("comparing").show;
  const fleet = new Fleet(request, { glob: selection.glob, progress }).requireListed();
  const { gpgKeydir } = workspace.options;
  const noNode = fault(
    "node-not-found",
    "there is no node to compare",
    [],
    "name the minions with --ids or --grains-by-node",
  );
  if (fleet.ids.length === 0) throw noNode;
  const baseline = dump === undefined ? await installedSalt(request, fleet.ids, { python, gpgKeydir }) : new Dump(dump);
  const comparison = await compareFleet(fleet, baseline, hider, selector);
  workspace.end();
  const ours = comparison.failures.flatMap(({ pillarclass }) => pillarclass ?? []);
  const faults = [...fleet.faults, ...selector.doubts(), ...ours];
  printDiagnostics(faults.map((each) => hider.diagnostic(each)));
  if (comparison.total === 0) throw noNode;
  if (comparison.same < comparison.total || faults.length > 0) process.exitCode = EXIT_FAULT;
  const other =
    against ??
    `Salt ${comparison.saltVersion}${master ? `, as ${join(master.configDir, master.role)} sets it up` : ""}`;
  await print(options.output === "json" ? asJson(comparison) : asText(comparison, other));
}

export function run(site: SaltSite, selection: Selection, options: CompareOptions): Promise<void> {
  return withWorkspace(options, (workspace) => compare(workspace, site, selection, options));
}
