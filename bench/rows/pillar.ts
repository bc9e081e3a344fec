import type { Result } from "../result.js";
import type { Workspace } from "../workspace.js";
import { againstEveryPeer } from "./cold.js";
import { warmAgainst } from "./warm.js";

export async function* pillar(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("pillar", { label: "plain pillar" });
  yield warmAgainst("pillar", tree);
  yield* againstEveryPeer(tree);
}
