import { execFileSync } from "node:child_process";
import { Caches } from "../../../src/base/caches.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { type FileSet, makeTree, tempFolder, writeFiles } from "../../support/trees.js";

export function git(folder: string, ...args: string[]) {
  const settings = [
    "user.name=Test",
    "user.email=test@example.com",
    "commit.gpgsign=false",
    "protocol.file.allow=always",
  ];
  const options = { cwd: folder, encoding: "utf8", stdio: "pipe" } as const;
  return execFileSync("git", [...settings.flatMap((setting) => ["-c", setting]), ...args], options).trim();
}

export function commit(folder: string, files: FileSet = {}) {
  writeFiles(folder, files);
  git(folder, "add", ".");
  git(folder, "commit", "--quiet", "--allow-empty", "-m", "Change");
  return folder;
}

export function repository(files: FileSet, folder = tempFolder()) {
  git(folder, "init", "--quiet", "--initial-branch=main");
  return commit(folder, files);
}

/** Two nodes that include the class `a`. */
export function fleet(pillars: string, more: FileSet = {}): FileSet {
  return {
    "classes/a.yml": `pillars: ${pillars}\n`,
    "nodes/one.yml": "classes: [a]\n",
    "nodes/two.yml": "classes: [a]\n",
    ...more,
  };
}

export function twoTrees(before: string, after: string): [string, string] {
  return [makeTree(fleet(before)), makeTree(fleet(after))];
}

/** Trees that share their caches, as the sides of a diff do. `onNode` is told of each node that one resolves. */
export function workspacesOf(roots: string[], onNode: (id: string) => void = () => {}) {
  const caches = new Caches();
  // A workspace looks for a node's grains each time that it walks the node.
  const grainsByNode = new Proxy({}, { getOwnPropertyDescriptor: (_, id) => void onNode(id as string) });
  return roots.map((root) => openWorkspace({ root, grainsByNode }, caches));
}
