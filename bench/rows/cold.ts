import { readFileSync } from "node:fs";
import { join } from "node:path";
import { firstDifference, type Inventory } from "../agreement.js";
import { FLAT_SHAPE } from "../fleet/fleet.js";
import { type Peer, peersOf } from "../peers.js";
import { type Job, JobFailed, race, time } from "../processes.js";
import { againstPeer, count, disagreement, duration, type Result, type Timed } from "../result.js";
import { command, inventoryAsJson, type Tree, type Workspace } from "../workspace.js";

/** As many as the real model has. */
const SITE_NODES = 22;

/** About how long a peer may run for one figure. */
const PATIENCE_MS = 4500;
const MOST_ROUNDS = 11;

function roundsFor(milliseconds: number): number {
  return Math.min(MOST_ROUNDS, Math.floor(PATIENCE_MS / milliseconds));
}

function evenSample(ids: readonly string[], most: number = ids.length): string[] {
  const size = Math.min(most, ids.length);
  return Array.from({ length: size }, (_, index) => ids[Math.floor((index * ids.length) / size)] ?? "");
}

/** Whole processes on one tree: ours beside each peer's, once their answers are seen to agree. */
export class ColdRace {
  readonly values: Inventory;
  private readonly ourInventory: Job;
  private readonly output: string;
  private readonly ourFirstTime: number;

  constructor(private readonly tree: Tree) {
    this.ourInventory = inventoryAsJson(tree);
    this.output = join(tree.scratch, "inventory.json");
    this.ourFirstTime = time(this.ourInventory, this.output);
    this.values = JSON.parse(readFileSync(this.output, "utf8"));
  }

  *against(peer: Peer): Generator<Result> {
    const ids = Object.keys(this.values);
    const row = { work: `\`inventory\` of ${count(ids.length)} nodes`, tree: this.tree.label };
    const sample = evenSample(ids, peer.mostNodes);
    let firstTime: number;
    try {
      firstTime = time(peer.inventory(sample), this.output);
    } catch (error) {
      if (!(error instanceof JobFailed)) throw error;
      console.error(error.message);
      yield { ...row, ours: duration(this.ourFirstTime), against: peer.name, outcome: "it cannot read this tree" };
      return;
    }
    const place = firstDifference(sample, this.values, peer.read(readFileSync(this.output, "utf8")), peer.name);
    if (place !== undefined) {
      yield disagreement(row, this.ourFirstTime, peer.name, place);
      return;
    }

    const one = this.raceOneNode(peer);
    yield againstPeer({ ...row, work: "`resolve` of the largest node" }, one.ours, [peer.name, one.theirs]);

    const rounds = sample.length < ids.length ? 0 : roundsFor(firstTime);
    if (rounds >= 3) {
      const all = race(rounds, { ours: this.ourInventory, theirs: peer.inventory(ids) });
      yield againstPeer(row, all.ours, [peer.name, all.theirs]);
      return;
    }
    // The run on one node holds the peer's start, which a larger fleet does not pay again.
    const perNode = (firstTime - one.theirs) / (sample.length - 1);
    const estimate: Timed = [`${peer.name}, from ${sample.length} nodes`, one.theirs + perNode * (ids.length - 1)];
    const { ours } = race(2, { ours: this.ourInventory });
    yield againstPeer(row, ours, sample.length < ids.length ? estimate : [peer.name, firstTime]);
  }

  private raceOneNode(peer: Peer): Record<"ours" | "theirs", number> {
    const sizes = Object.entries(this.values).map(([id, values]) => ({ id, size: JSON.stringify(values).length }));
    const { id } = sizes.reduce((largest, node) => (node.size > largest.size ? node : largest));
    const jobs = { ours: command(this.tree, "resolve", id, "--output", "json"), theirs: peer.resolve(id) };
    // The first run of each fills its cache of compiled code.
    const first = race(1, jobs);
    return race(Math.max(1, roundsFor(first.theirs)), jobs);
  }
}

export function* againstEveryPeer(tree: Tree): Generator<Result> {
  const coldRace = new ColdRace(tree);
  for (const peer of peersOf(tree)) yield* coldRace.against(peer);
}

export async function* cold(workspace: Workspace): AsyncGenerator<Result> {
  const nodes = Math.min(SITE_NODES, workspace.nodes);
  yield* againstEveryPeer(await workspace.tree("reclass", { nodes }));
  yield* againstEveryPeer(await workspace.tree("reclass", { label: "flat reclass", nodes, shape: FLAT_SHAPE }));
}
