import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { addToEveryNode, writeFiles } from "../fleet/write.js";
import { commitAll, git, outputOf, saltScript } from "../processes.js";
import { againstOurselves, count, megabytes, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";
import { timeWarmRequests, WARM_REQUEST } from "./warm.js";

const BRANCHES = Array.from({ length: 20 }, (_, index) => `feature-${index}`);
const FILES_A_NODE = 300;
const PUSHES = 6;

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

/** A stream for `git fast-import`: a tree of two files beside many others, and a tag for each change to the tree. */
function largeRepository(others: number): string {
  const file = (path: string, text: string): string => `M 644 inline ${path}\ndata ${text.length}\n${text}\n`;
  const rest = Array.from({ length: others }, (_, index) =>
    file(`src/${Math.floor(index / 100)}/${index}.yml`, `n: ${index}`),
  );
  const commits = Array.from({ length: PUSHES }, (_, push) => [
    "commit refs/heads/main\ncommitter bench <bench@example.invalid> 0 +0000\ndata 0\n",
    push === 0 ? rest.join("") + file("tree/nodes/web.yml", "classes: [base]") : "",
    file("tree/classes/base.yml", `pillars: {push: ${push}}`),
    `reset refs/tags/push-${push}\nfrom refs/heads/main\n`,
  ]);
  return commits.flat().join("");
}

function afterPushes(workspace: Workspace, others: number): { time: number; peak: number } {
  const root = workspace.subfolder(`repository-${others}`);
  git(root, "init", "--bare");
  execFileSync("git", ["fast-import", "--quiet"], { cwd: root, input: largeRepository(others) });
  const stanza = { git: pathToFileURL(root).href, root: "tree", update_interval: 0.5 };
  const job = { stanza, root, scratch: workspace.subfolder("cache"), pushes: PUSHES };
  return JSON.parse(outputOf(saltScript("pushes", job)));
}

export async function* fromGit(workspace: Workspace): AsyncGenerator<Result> {
  const tree = await workspace.tree("saltclass", { label: "saltclass in git", prepare: commitBranches });
  const stanza = { git: pathToFileURL(tree.root).href, branch: "__env__", environments: ["*"] };
  const { ours } = timeWarmRequests(tree, { stanza });
  const folder = timeWarmRequests(tree);
  yield againstOurselves({ work: WARM_REQUEST, tree: tree.label }, ours, ["from a folder", folder.ours]);

  const most = Math.ceil(workspace.nodes / 10);
  const job = { stanza, grains: tree.grains, scratch: tree.scratch, branches: BRANCHES, most };
  const peak = Number(outputOf(saltScript("branches", job)));
  const work = `an engine's peak memory, for ${count(most)} nodes on each of ${BRANCHES.length} branches`;
  yield { work, tree: tree.label, ours: megabytes(peak) };

  const others = FILES_A_NODE * workspace.nodes;
  const [large, alone] = [afterPushes(workspace, others), afterPushes(workspace, 0)];
  const row = { work: "the first request after a push", tree: `two files, among ${count(others)} in git` };
  const result = againstOurselves(row, large.time, ["with no other files", alone.time]);
  yield {
    ...result,
    ours: `${result.ours}, ${megabytes(large.peak)}`,
    against: `${result.against}, ${megabytes(alone.peak)}`,
  };
}
