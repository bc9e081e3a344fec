import { type TreeKind, writeFiles } from "../fleet/write.js";
import { race } from "../processes.js";
import { againstOurselves, count, type Result } from "../result.js";
import { command, inventoryAsJson, type Workspace } from "../workspace.js";

const ROUNDS = 3;

/** Every node has this key, and the classes refer to it. */
const KEY = "_param:single_address";

function turnOffClaims(root: string): void {
  writeFiles(root, { "pillarclass.yml": "rules: {secret-by-grain: 'off'}\n" });
}

/** The plain pillar gives out its passwords by a grain, so there the search finds leaks and `check` fails. */
async function searchForClaims(workspace: Workspace, kind: TreeKind): Promise<Result> {
  const tree = await workspace.tree(kind);
  const quiet = await workspace.tree(kind, { label: `${kind} with no search`, prepare: turnOffClaims });
  const times = race(ROUNDS, {
    searching: { ...command(tree, "check"), status: kind === "pillar" ? 1 : 0 },
    quiet: command(quiet, "check"),
  });
  const work = `\`check\` of ${count(workspace.nodes)} nodes, with the search for claims`;
  return againstOurselves({ work, tree: tree.label }, times.searching, ["without it", times.quiet]);
}

export async function* questions(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("saltclass");
  const { inventory, ...times } = race(ROUNDS, {
    inventory: inventoryAsJson(tree),
    values: command(tree, "values", KEY),
    find: command(tree, "find", KEY),
  });
  for (const [name, time] of Object.entries(times)) {
    const work = `\`${name}\` over ${count(workspace.nodes)} nodes`;
    yield againstOurselves({ work, tree: tree.label }, time, ["`inventory`", inventory]);
  }
  yield await searchForClaims(workspace, "templated");
  yield await searchForClaims(workspace, "pillar");
}
