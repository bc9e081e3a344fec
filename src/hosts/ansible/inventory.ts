import { type Diagnostic, diagnostic, isError } from "../../diagnostics/diagnostic.js";
import { startOf } from "../../diagnostics/source.js";
import type { Request } from "../../engine/request.js";
import type { Key, Value, ValueMap } from "../../values/value.js";
import { BUILT_IN_GROUPS, Groups } from "./groups.js";
import { clashingKey } from "./json-keys.js";

/** What an inventory script prints. With any error, there is no data at all. */
export interface Answer {
  readonly data: ValueMap | undefined;
  readonly diagnostics: readonly Diagnostic[];
}

function answer(data: ValueMap, diagnostics: readonly Diagnostic[]): Answer {
  return { data: diagnostics.some(isError) ? undefined : data, diagnostics };
}

/** What is sound in a pillar, and would reach Ansible as something else. */
function hostFaults(id: string, variables: ValueMap, file: string): Diagnostic[] {
  const faults: Diagnostic[] = [];
  const path = clashingKey(variables)?.join(":");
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

/** `--host`: one node's variables. */
export function hostVariables(request: Request, id: string, groups?: Groups): Answer {
  const { node, diagnostics, resolution } = request.attempt(id);
  if (node === undefined || resolution?.hierarchy === undefined) return { data: undefined, diagnostics };
  groups?.add(node, resolution.hierarchy);
  const variables = node.extPillar();
  return answer(variables, [...diagnostics, ...hostFaults(id, variables, resolution.hierarchy.node.document.file)]);
}

/** `--list`: every group, and every node's variables. */
export function listInventory(request: Request): Answer {
  const ids = request.nodeIds();
  const diagnostics = [...request.indexFaults()];
  const groups = new Groups();
  const hostvars = new Map<Key, Value>();
  for (const id of ids) {
    const host = hostVariables(request, id, groups);
    diagnostics.push(...host.diagnostics);
    if (host.data !== undefined) hostvars.set(id, host.data);
  }
  const named = groups.named(ids);
  // Ansible ignores a host that is in no group, so `all` lists them.
  const members: [string, readonly string[]][] = [["all", ids], ...named.groups];
  const data = new Map<Key, Value>(members.map(([name, hosts]) => [name, new Map([["hosts", hosts]])]));
  data.set("_meta", new Map([["hostvars", hostvars]]));
  return answer(data, [...diagnostics, ...named.diagnostics]);
}
