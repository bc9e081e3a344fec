import { join } from "node:path";
import { addToEveryNode, writeFiles } from "../fleet/write.js";
import { outputOf, saltScript } from "../processes.js";
import { count, megabytes, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";

const REQUESTS_A_NODE = 20;

/** One class renders differently for every minion, and others set the same top-level key. */
function prepare(root: string): void {
  addToEveryNode(root, "owner", "pillars:\n  linux:\n    owner: {{ minion_id }}\n    system: {name: unnamed}\n");
  addToEveryNode(root, "edition", "");
  writeFiles(root, { "pillarclass.yml": "node_patterns: {'new*': [cluster.site.ams1, cluster.role.nova_control]}\n" });
}

export async function* memory(workspace: Workspace): AsyncGenerator<Result> {
  const { root, grains, scratch, label } = await workspace.tree("saltclass", {
    label: "saltclass with `{{ minion_id }}`",
    prepare,
  });
  const requests = workspace.nodes * REQUESTS_A_NODE;
  const job = { stanza: { path: root }, grains, scratch, requests, edited: join(root, "classes", "edition.yml") };
  const peaks: number[] = JSON.parse(outputOf(saltScript("memory", job)));
  const peak = Math.max(...peaks);
  const rise = peak / Math.max(...peaks.slice(0, peaks.length / 2)) - 1;
  yield {
    work: `an engine's peak memory, over ${count(requests)} requests with edits and new ids`,
    tree: label,
    ours: megabytes(peak),
    against: `after each tenth: ${peaks.map((bytes) => Math.round(bytes / 1e6)).join(", ")}`,
    outcome: `${(rise * 100).toFixed(1)}% more in the second half`,
  };
}
