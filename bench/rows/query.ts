import { addToEveryNode } from "../fleet/write.js";
import { outputOf, saltScript } from "../processes.js";
import { againstOurselves, count, megabytes, type Result } from "../result.js";
import type { Tree, Workspace } from "../workspace.js";
import { timeWarmRequests, WARM_REQUEST } from "./warm.js";

const SERVED = 300;

const NEIGHBOURS = `
exports:
  address: \${_param:single_address}
  domain: \${_param:cluster_domain}
pillars:
  neighbours: $[ exports:address if exports:domain == self:_param:cluster_domain ]
`;

function treeWithExports(workspace: Workspace, nodes: number): Promise<Tree> {
  const prepare = (root: string): void => addToEveryNode(root, "neighbours", NEIGHBOURS);
  return workspace.tree("saltclass", { label: "saltclass with exports", nodes, prepare });
}

export async function* queryAfterEdit(workspace: Workspace): AsyncGenerator<Result> {
  const nodes = 10 * workspace.nodes;
  const { root, grains, scratch } = await treeWithExports(workspace, nodes);
  const job = saltScript("query_edit", { root, grains, scratch });
  const { cold, edited, peak }: Record<"cold" | "edited" | "peak", number> = JSON.parse(outputOf(job));
  const work = `a request with a query over ${count(nodes)} nodes, after an edit to one`;
  yield againstOurselves({ work, tree: "saltclass" }, edited, ["from cold", cold]);
  yield { work: "that engine's peak memory", tree: "saltclass", ours: megabytes(peak) };
}

export async function* query(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await treeWithExports(workspace, workspace.nodes);
  const { ours, ourValues } = timeWarmRequests(tree, { most: SERVED });
  for (const [id, values] of Object.entries(ourValues)) {
    const { neighbours } = values as { neighbours: object };
    if (!(id in neighbours)) throw new Error(`the query did not find ${id}`);
  }
  const plain = timeWarmRequests(await workspace.tree("saltclass"), { most: SERVED });
  const work = `${WARM_REQUEST}, with a query over ${count(workspace.nodes)} nodes`;
  yield againstOurselves({ work, tree: "saltclass" }, ours, ["with none", plain.ours]);
}
