import { firstDifference, type Inventory, keysOnly } from "../agreement.js";
import { SALT_PEERS, type SaltPeer } from "../peers.js";
import { outputOf, saltScript } from "../processes.js";
import { againstPeer, disagreement, type Result } from "../result.js";
import type { Tree, Workspace } from "../workspace.js";

export const WARM_REQUEST = "a warm request from Salt";

export interface WarmOptions {
  /** By default, the tree's folder. */
  readonly stanza?: object;
  readonly peer?: SaltPeer;
  /** How many of the nodes to serve. */
  readonly most?: number;
  /** The part of the answers that must agree with the peer's. By default, all. */
  readonly compared?: (values: Inventory) => Inventory;
}

export interface WarmTimes {
  /** Mean milliseconds a request. */
  readonly ours: number;
  readonly theirs: number | null;
  /** Of the few nodes that the peer serves too. */
  readonly ourValues: Inventory;
  readonly theirValues: Inventory;
}

export function timeWarmRequests({ root, grains, scratch }: Tree, options: WarmOptions = {}): WarmTimes {
  const job = { stanza: { path: root }, root, grains, scratch, ...options };
  return JSON.parse(outputOf(saltScript("warm", job)));
}

export function warmAgainst(
  peer: SaltPeer,
  tree: Tree,
  options: WarmOptions = {},
  work: string = WARM_REQUEST,
): Result {
  const { ours, theirs, ourValues, theirValues } = timeWarmRequests(tree, { ...options, peer });
  const name = SALT_PEERS[peer];
  const row = { work, tree: tree.label };
  const { compared = (values: Inventory): Inventory => values } = options;
  const place = firstDifference(Object.keys(ourValues), compared(ourValues), compared(theirValues), name);
  return place === undefined ? againstPeer(row, ours, [name, theirs ?? 0]) : disagreement(row, ours, name, place);
}

export async function* warm(workspace: Workspace): AsyncGenerator<Result> {
  // Where two classes share a parent, SaltClass may let the parent override them. So only the keys are compared, and
  // what the templates wrote. The `inventory` row holds our values to reclass's.
  const compared = (values: Inventory): Inventory => keysOnly(values, "machine");
  yield warmAgainst("saltclass", await workspace.tree("saltclass"), { compared });
  yield warmAgainst("saltclass", await workspace.tree("templated"), { compared });
}
