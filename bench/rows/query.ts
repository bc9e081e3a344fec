import { addToEveryNode } from "../fleet/write.js";
import { againstOurselves, count, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";
import { timeWarmRequests, WARM_REQUEST } from "./warm.js";

const SERVED = 300;

const NEIGHBOURS = `
exports:
  address: \${_param:single_address}
  domain: \${_param:cluster_domain}
pillars:
  neighbours: $[ exports:address if exports:domain == self:_param:cluster_domain ]
`;

export async function* query(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("saltclass", {
    label: "saltclass with exports",
    prepare: (root) => addToEveryNode(root, "neighbours", NEIGHBOURS),
  });
  const { ours, ourValues } = timeWarmRequests(tree, { most: SERVED });
  for (const [id, values] of Object.entries(ourValues)) {
    const { neighbours } = values as { neighbours: object };
    if (!(id in neighbours)) throw new Error(`the query did not find ${id}`);
  }
  const plain = timeWarmRequests(await workspace.tree("saltclass"), { most: SERVED });
  const work = `${WARM_REQUEST}, with a query over ${count(workspace.nodes)} nodes`;
  yield againstOurselves({ work, tree: "saltclass" }, ours, ["with none", plain.ours]);
}
