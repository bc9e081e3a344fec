import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SourceFile } from "../../src/base/diagnostics/source.js";
import { toPlain } from "../../src/base/values/plain.js";
import { openWorkspace } from "../../src/workspace/workspace.js";
import { parseData } from "../../src/yaml/data.js";
import { GRAINS_FILE } from "../fleet/write.js";
import { JobFailed } from "../processes.js";
import { duration, type Result } from "../result.js";
import type { Tree, Workspace } from "../workspace.js";
import { againstEveryPeer } from "./cold.js";
import { timeWarmRequests, WARM_REQUEST, warmAgainst } from "./warm.js";

/** A user's own tree, beside every peer that can read it. Nothing is written in it. */
export function* ownTree(workspace: Workspace, root: string, label: string, grainsFile?: string): Generator<Result> {
  const request = openWorkspace({ root }).request();
  const given = grainsFile && toPlain(parseData(new SourceFile(grainsFile, readFileSync(grainsFile, "utf8"))));
  const grainsById = { ...Object.fromEntries(request.nodeIds().map((id) => [id, {}])), ...(given as object) };
  const nodes = Object.keys(grainsById).length;
  if (nodes === 0) throw new JobFailed(`${root} names no nodes: give them with --grains-by-node`);
  const scratch = workspace.subfolder("own-tree");
  const grains = join(scratch, GRAINS_FILE);
  writeFileSync(grains, JSON.stringify(grainsById));
  const { dialect } = request.settings;
  const tree: Tree = { label, root, dialect, grains, readsGrains: grainsFile !== undefined, scratch };

  let hasAgreed = false;
  for (const result of againstEveryPeer(tree)) {
    hasAgreed ||= result.speedup !== undefined;
    yield result;
  }
  // A warm engine is one that has served another node.
  if (nodes < 2) return;
  if (hasAgreed && (dialect === "saltclass" || dialect === "pillar")) yield warmAgainst(dialect, tree);
  else yield { work: WARM_REQUEST, tree: label, ours: duration(timeWarmRequests(tree).ours) };
}
