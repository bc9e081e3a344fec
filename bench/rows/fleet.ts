import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { firstDifference } from "../agreement.js";
import { reclass } from "../peers.js";
import { commitAll, git, JobFailed, race } from "../processes.js";
import { againstOurselves, count, type Result, type RowName, type Timed } from "../result.js";
import { command, inventoryAsJson, type Workspace } from "../workspace.js";
import { ColdRace } from "./cold.js";

/** Each run takes seconds, so a moment's noise counts for little. */
const ROUNDS = 3;

/** Edits to the first parameter of some classes. The two sites hold 100 of the 1,000 nodes. */
const EDITS = {
  "every node": ["classes/service/linux/init.yml"],
  "a tenth of them": ["classes/cluster/site/fra1.yml", "classes/cluster/site/fra2.yml"],
};

/** Gives what takes the edit back. */
function editClass(root: string, path: string): () => void {
  const file = join(root, path);
  const saved = readFileSync(file, "utf8");
  writeFileSync(file, saved.replace(/(_param:\n +\w+: ).*/, "$1edited"));
  return () => writeFileSync(file, saved);
}

export async function* inventory(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("reclass");
  const coldRace = new ColdRace(tree);
  yield* coldRace.against(reclass(tree));
  const { values } = new ColdRace(await workspace.tree("saltclass"));
  const place = firstDifference(Object.keys(coldRace.values), values, coldRace.values, "the reclass dialect");
  if (place !== undefined) throw new JobFailed(`the two dialects give different values at ${place}`);
}

export async function* yaml(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("saltclass");
  const times = race(ROUNDS, {
    json: inventoryAsJson(tree),
    yaml: command(tree, "inventory"),
  });
  const work = `\`inventory\` of ${count(workspace.nodes)} nodes as YAML`;
  yield againstOurselves({ work, tree: tree.label }, times.yaml, ["as JSON", times.json]);
}

export async function* review(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("saltclass", { label: "saltclass in a checkout", prepare: commitAll });
  git(tree.root, "repack", "-ad");
  const row = (work: string): RowName => ({ work, tree: "saltclass" });
  const base = race(ROUNDS, {
    inventory: inventoryAsJson(tree),
    check: command(tree, "check"),
  });
  const against = ({ inventory }: { inventory: number }): Timed => ["`inventory`", inventory];
  yield againstOurselves(row(`\`check\` of ${count(workspace.nodes)} nodes`), base.check, against(base));

  for (const [what, paths] of Object.entries(EDITS)) {
    const takeBacks = paths.map((path) => editClass(tree.root, path));
    await workspace.settle();
    // This fails unless the edit is seen.
    const diff = { ...command(tree, "diff", "--exit-code"), status: 1 };
    const times = race(ROUNDS, { inventory: inventoryAsJson(tree), diff });
    yield againstOurselves(row(`\`diff\` after an edit that reaches ${what}`), times.diff, against(times));
    for (const takeBack of takeBacks) takeBack();
  }
}
