import { pathToFileURL } from "node:url";
import { addToEveryNode, writeFiles } from "../fleet/write.js";
import { commitAll, git, outputOf, saltScript } from "../processes.js";
import { againstOurselves, count, megabytes, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";
import { timeWarmRequests, WARM_REQUEST } from "./warm.js";

const BRANCHES = Array.from({ length: 20 }, (_, index) => `feature-${index}`);

/** Each branch changes a class that every node has. */
function commitBranches(root: string): void {
  addToEveryNode(root, "branch", "pillars: {branch: main}\n");
  commitAll(root);
  for (const branch of BRANCHES) {
    git(root, "checkout", "-b", branch, "main");
    writeFiles(root, { "classes/branch.yml": `pillars: {branch: ${branch}}\n` });
    git(root, "commit", "--message=Name the branch", "classes/branch.yml");
  }
  git(root, "checkout", "main");
}

export async function* fromGit(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("saltclass", { label: "saltclass in git", prepare: commitBranches });
  const stanza = { git: pathToFileURL(tree.root).href, branch: "__env__" };
  const { ours } = timeWarmRequests(tree, { stanza });
  const folder = timeWarmRequests(tree);
  yield againstOurselves({ work: WARM_REQUEST, tree: tree.label }, ours, ["from a folder", folder.ours]);

  const most = Math.ceil(workspace.nodes / 10);
  const job = { stanza, grains: tree.grains, scratch: tree.scratch, branches: BRANCHES, most };
  const peak = Number(outputOf(saltScript("branches", job)));
  const work = `an engine's peak memory, for ${count(most)} nodes on each of ${BRANCHES.length} branches`;
  yield { work, tree: tree.label, ours: megabytes(peak) };
}
