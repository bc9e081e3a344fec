import { join } from "node:path";
import { PROJECT, venv } from "../test/support/python.js";
import type { Inventory } from "./agreement.js";
import { type Job, saltScript } from "./processes.js";
import type { Tree } from "./workspace.js";

/** Another program that can resolve a tree, as a whole process that prints JSON. */
export interface Peer {
  readonly name: string;
  resolve(id: string): Job;
  inventory(ids: readonly string[]): Job;
  /** The values in what `inventory` printed. */
  read(output: string): Inventory;
  /** For a peer that is too slow for a whole fleet: the size of the sample that its time is worked out from. */
  readonly mostNodes?: number;
}

/** The peers that live inside Salt, by their names in python/salt_peers.py. */
export const SALT_PEERS = { saltclass: "SaltClass", pillar: "Salt's pillar", gpg: "Salt's gpg renderer" } as const;
export type SaltPeer = keyof typeof SALT_PEERS;

function parametersOf(output: string): Inventory {
  const { nodes }: { nodes: Record<string, { parameters: unknown }> } = JSON.parse(output);
  return Object.fromEntries(Object.entries(nodes).map(([id, { parameters }]) => [id, parameters]));
}

export function reclass({ root }: Tree): Peer {
  const job = (...args: string[]): Job => ({
    command: [join(venv("reclass"), "reclass"), "--inventory-base-uri", root, "--output", "json", ...args],
    cwd: root,
  });
  return {
    name: "reclass",
    resolve: (id) => job("--nodeinfo", id),
    inventory: () => job("--inventory"),
    read: parametersOf,
  };
}

function reclassRs({ root }: Tree): Peer {
  const script = join(PROJECT, "bench", "python", "reclass_rs_json.py");
  const job = (...ids: string[]): Job => ({ command: [join(venv("reclass"), "python"), script, ...ids], cwd: root });
  return { name: "reclass-rs", resolve: job, inventory: () => job(), read: parametersOf };
}

function inSalt(peer: SaltPeer, { root, grains, scratch }: Tree, mostNodes: number): Peer {
  const job = (ids: readonly string[]): Job => saltScript("salt_peers", { peer, root, grains, scratch, ids });
  return { name: SALT_PEERS[peer], resolve: (id) => job([id]), inventory: job, read: JSON.parse, mostNodes };
}

export function peersOf(tree: Tree): Peer[] {
  if (tree.dialect === "reclass") return [reclass(tree), reclassRs(tree)];
  return [tree.dialect === "pillar" ? inSalt("pillar", tree, 40) : inSalt("saltclass", tree, 10)];
}
