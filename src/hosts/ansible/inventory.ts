import { type Diagnostic, diagnostic, isError } from "../../base/diagnostics/diagnostic.js";
import { startOf } from "../../base/diagnostics/source.js";
import { fault } from "../../base/diagnostics/tree-error.js";
import { isMap, type Key, type Value, type ValueMap } from "../../base/values/value.js";
import { Hider } from "../../reports/hiding/hider.js";
import { Fleet } from "../../workspace/fleet.js";
import type { ResolvedNode } from "../../workspace/node.js";
import type { Attempt, Request, RequestOptions } from "../../workspace/request.js";
import type { Workspace } from "../../workspace/workspace.js";
import { BUILT_IN_GROUPS, Groups } from "./groups.js";
import { clashingKey } from "./json-keys.js";

const RECLASS_KEY = "__reclass__";

const FOR_ANSIBLE: RequestOptions = { ansibleTags: true, refusesCiphertext: true };

/** What an inventory script prints. With any error, there is no data at all. */
export interface ScriptOutput {
  readonly data: ValueMap | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

function answer(data: ValueMap, diagnostics: readonly Diagnostic[]): ScriptOutput {
  return { data: diagnostics.some(isError) ? undefined : data, diagnostics };
}

/** What is sound in a pillar, and would reach Ansible as something else. */
function hostFaults(id: string, variables: ValueMap, file: string, sound: WeakSet<object>): Diagnostic[] {
  const faults: Diagnostic[] = [];
  const path = clashingKey(variables, sound)?.join(":");
  if (path !== undefined) {
    const message = `${id} has the key "${path}" both as text and not, and JSON cannot tell the two apart`;
    const help = "quote it everywhere or nowhere; `pillarclass explain` shows where each is set";
    faults.push(diagnostic("error", "duplicate-key", message, [startOf(file)], help));
  }
  if (BUILT_IN_GROUPS.includes(id)) {
    const message = `a host cannot be named "${id}": Ansible would give its variables to the group of that name`;
    faults.push(diagnostic("error", "invalid-document", message, [startOf(file)], "rename the node"));
  }
  return faults;
}

/** reclass's own adapter names the host in its metadata, and playbooks read that. */
function variablesOf(node: ResolvedNode): ValueMap {
  const variables = node.extPillar();
  const metadata = variables.get(RECLASS_KEY);
  if (!isMap(metadata)) return variables;
  const named = new Map<Key, Value>([["node", node.name], ["name", node.name], ...metadata]);
  return new Map(variables).set(RECLASS_KEY, named);
}

function hostOf({ id, node, diagnostics, resolution }: Attempt, sound: WeakSet<object>): ScriptOutput {
  if (node === undefined || resolution?.hierarchy === undefined) return { data: undefined, diagnostics };
  const variables = variablesOf(node);
  const faults = hostFaults(id, variables, resolution.hierarchy.node.file, sound);
  return answer(variables, [...diagnostics, ...faults]);
}

function listAll(request: Request): ScriptOutput {
  const fleet = new Fleet(request);
  const diagnostics = [...fleet.faults];
  const groups = new Groups();
  const hostvars = new Map<Key, Value>();
  const sound = new WeakSet<object>();
  for (const attempt of fleet.attempts()) {
    const { id, node, resolution } = attempt;
    if (node !== undefined && resolution !== undefined) groups.add(node, resolution);
    const host = hostOf(attempt, sound);
    diagnostics.push(...host.diagnostics);
    if (host.data !== undefined) hostvars.set(id, host.data);
  }
  const named = groups.named(fleet.ids);
  // Ansible ignores a host that is in no group, so `all` lists them.
  const members: [string, readonly string[]][] = [["all", fleet.ids], ...named.groups];
  const data = new Map<Key, Value>(members.map(([name, hosts]) => [name, new Map([["hosts", hosts]])]));
  data.set("_meta", new Map([["hostvars", hostvars]]));
  return answer(data, [...diagnostics, ...named.diagnostics]);
}

/** The variables are real values. Only the faults hide secrets. */
function read(workspace: Workspace, work: (request: Request) => ScriptOutput): ScriptOutput {
  return workspace.read(FOR_ANSIBLE, (request) => {
    const hider = new Hider("secrets", [request]);
    const { data, diagnostics } = hider.errors(() => work(request));
    return { data, diagnostics: diagnostics.map((each) => hider.diagnostic(each)) };
  });
}

/** `--host`: one node's variables. Throws a `TreeError`. */
export function hostVariables(workspace: Workspace, id: string): ScriptOutput {
  return read(workspace, (request) => hostOf(request.attempt(id), new WeakSet()));
}

/** `--list`: every group, and every node's variables. Throws a `TreeError`. */
export function listInventory(workspace: Workspace): ScriptOutput {
  return read(workspace, (request) => {
    if (request.tree.kind === "classes") return listAll(request);
    const help = "Ansible needs a tree with a nodes folder";
    throw fault("node-not-found", "a plain pillar does not say which hosts there are", [], help);
  });
}
