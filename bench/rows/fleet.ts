import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { firstDifference } from "../agreement.js";
import { reclass } from "../peers.js";
import { commitAll, git, JobFailed, race } from "../processes.js";
import { againstOurselves, count, type Result, type RowName } from "../result.js";
import { command, inventoryAsJson, type Workspace } from "../workspace.js";
import { ColdRace } from "./cold.js";

/** Each run takes seconds, so a moment's noise counts for little. */
const ROUNDS = 2;

/** One-line edits, each to the first parameter of a class. */
export const EDITS = {
  "a class of every node": "classes/service/linux/init.yml",
  "one site's class": "classes/cluster/site/ams1.yml",
};

/** Gives what takes the edit back. */
export function editClass(root: string, path: string): () => void {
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
  const against = ["`inventory`", base.inventory] as const;
  yield againstOurselves(row(`\`check\` of ${count(workspace.nodes)} nodes`), base.check, against);

  for (const [what, path] of Object.entries(EDITS)) {
    const takeBack = editClass(tree.root, path);
    await workspace.settle();
    // This fails unless the edit is seen.
    const diff = { ...command(tree, "diff", "--exit-code"), status: 1 };
    yield againstOurselves(row(`\`diff\` after an edit to ${what}`), race(ROUNDS, { diff }).diff, against);
    takeBack();
  }
}
