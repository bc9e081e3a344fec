import { firstDifference, type Inventory } from "../agreement.js";
import { SALT_PEERS, type SaltPeer } from "../peers.js";
import { outputOf, saltScript } from "../processes.js";
import { againstPeer, disagreement, type Result } from "../result.js";
import type { Tree, Workspace } from "../workspace.js";

export const WARM_REQUEST = "a warm request from Salt";

export interface WarmOptions {
  /** By default, the tree's folder. */
  readonly stanza?: object;
  readonly peer?: SaltPeer;
  /** The tree for the peer to read, if it is another. */
  readonly peerRoot?: string;
  /** How many of the nodes to serve. */
  readonly most?: number;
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
  const job = { stanza: { path: root }, peerRoot: root, grains, scratch, ...options };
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
  const subject = { work, tree: tree.label };
  const place = firstDifference(Object.keys(ourValues), ourValues, theirValues, name);
  return place === undefined
    ? againstPeer(subject, ours, [name, theirs ?? 0])
    : disagreement(subject, ours, name, place);
}

export async function* warm(workspace: Workspace): AsyncGenerator<Result> {
  yield warmAgainst("saltclass", await workspace.tree("saltclass"));
  yield warmAgainst("saltclass", await workspace.tree("templated"));
}
