import { chmodSync, existsSync, readFileSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Caches } from "../../../src/base/caches.js";
import { RevisionError, revisionFiles, workingFiles } from "../../../src/sources/git/checkout.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { CLI, run, tempFolder, writeFiles } from "../../support/trees.js";
import { commit, fleet, git, repository } from "../commands/support.js";
import { setEnvironment } from "../secrets/support.js";
import { pillarOf } from "./support.js";

const atRevision = (root: string, revision: string) => ({ files: revisionFiles(root, revision, new Caches()) });

test("a revision is read though its tree has left the disk, and one that names nothing is the caller's fault", () => {
  const top = repository({ "tree/nodes/one.yml": "classes: [a]", "tree/classes/a.yml": "pillars: {x: 1}" });
  rmSync(join(top, "tree"), { recursive: true });
  commit(top);
  const served = atRevision(join(top, "tree"), "HEAD~1");
  expect([pillarOf(served), served.files.revision]).toEqual([{ x: 1 }, git(top, "rev-parse", "HEAD~1")]);
  expect(served.files.stamp("classes/a.yml").object).toBe(git(top, "rev-parse", "HEAD~1:tree/classes/a.yml"));
  expect(() => atRevision(top, "--all")).toThrow(RevisionError);
  expect(() => atRevision(tempFolder(), "HEAD")).toThrow("git finds no repository");
});

function sparse(...options: string[]) {
  const nodes = { "nodes/ams/one.yml": "classes: [lib.a]", "nodes/fra/deep/two.yml": "classes: [lib.a]" };
  const root = repository({
    ...nodes,
    "nodes/ams/gone.yml": "",
    "classes/.keep": "",
    "shared/a.yml": "pillars: {x: 1}",
  });
  symlinkSync("../shared", join(root, "classes/lib"));
  commit(root);
  git(root, "sparse-checkout", "set", ...options);
  expect(existsSync(join(root, "nodes/fra"))).toBe(false);
  return root;
}

test.each([
  ["cone mode, with a link to what is left out", ["--cone", "classes", "nodes/ams"]],
  ["a sparse index, with the link left out", ["--cone", "--sparse-index", "shared", "nodes/ams"]],
  ["patterns", ["--no-cone", "/nodes/ams/"]],
])("the working tree of a sparse checkout has the files that are not checked out: %s", (_, options) => {
  const root = sparse(...options);
  writeFiles(root, { "nodes/ams/one.yml": "pillars: {x: 2}", "nodes/ams/new.yml": "" });
  rmSync(join(root, "nodes/ams/gone.yml"));
  const files = workingFiles(root, new Caches());
  expect([pillarOf({ files }, "one"), pillarOf({ files }, "two")]).toEqual([{ x: 2 }, { x: 1 }]);
  expect(files.list("nodes").map(({ name }) => name)).toEqual(["ams", "fra"]);
  expect([files.stamp("nodes/ams/gone.yml"), files.stamp("nodes/ams/new.yml")?.kind]).toEqual([undefined, "file"]);
});

test("diff in a sparse checkout removes no node, and judges those that are not checked out", () => {
  const root = sparse("--cone", "shared", "nodes/ams");
  expect(run(root, ["diff", "--root", "."]).stdout).toContain("no change on 3 nodes");
  writeFiles(root, { "shared/a.yml": "pillars: {x: 2}" });
  expect(run(root, ["diff", "--root", "."]).stdout).toContain("x changes on 2 nodes");
});

test("a partial clone fetches all the files of a revision at once", () => {
  const nodes = (x) => Array.from({ length: 30 }, (_, n) => [`nodes/${n}/n${n}.yml`, `pillars: {n: ${n}, x: ${x}}`]);
  const remote = commit(repository(fleet("{}", Object.fromEntries(nodes(1)))), Object.fromEntries(nodes(2)));
  git(remote, "config", "uploadpack.allowFilter", "true");
  const root = tempFolder();
  git(root, "clone", "--quiet", "--filter=blob:none", `file://${remote}`, ".");
  const trace = join(tempFolder(), "trace");
  expect(run(root, ["diff", "HEAD~1"], { GIT_TRACE: trace }).stdout).toContain("x changes on 30 nodes");
  expect(readFileSync(trace, "utf8").match(/built-in: git fetch/g)).toHaveLength(1);
});

test("GIT_DIR and GIT_WORK_TREE name a repository that is kept apart from its files", () => {
  const root = repository(fleet("{x: 1}"));
  const gitFolder = join(tempFolder(), "tree.git");
  renameSync(join(root, ".git"), gitFolder);
  writeFiles(root, fleet("{x: 2}"));
  const changed = expect.stringContaining("x changes on 2 nodes");
  expect(run(root, ["diff"], { GIT_DIR: gitFolder }).stdout).toEqual(changed);
  expect(
    run(join(root, "nodes"), ["diff", "--root", ".."], { GIT_DIR: gitFolder, GIT_WORK_TREE: ".." }).stdout,
  ).toEqual(changed);
  expect(run(gitFolder, ["diff", "--root", root], { GIT_DIR: ".", GIT_WORK_TREE: root }).stdout).toEqual(changed);
  expect(run(root, ["diff"], { GIT_DIR: join(root, "none") }).stderr).toContain("git finds no repository");
});

test("a tree in another repository than GIT_DIR's is read from its own", () => {
  const root = repository(fleet("{x: 1}"));
  const other = repository({});
  setEnvironment({ GIT_DIR: join(other, ".git"), GIT_WORK_TREE: other });
  expect(pillarOf(atRevision(root, "HEAD"))).toEqual({ x: 1 });
});

function addHook(gitFolder: string, name: string, command: string) {
  const output = join(tempFolder(), "output");
  writeFiles(gitFolder, { [`hooks/${name}`]: `#!/bin/sh\n${command} > ${output} 2>&1\n` });
  chmodSync(join(gitFolder, "hooks", name), 0o755);
  return () => readFileSync(output, "utf8");
}

test("diff works in the pre-commit hook of a worktree, from the tree's own folder", () => {
  const top = repository({ "tree/nodes/one.yml": "pillars: {x: 1}", "tree/classes/.keep": "" });
  const worktree = tempFolder();
  git(top, "worktree", "add", "--quiet", worktree);
  const output = addHook(join(top, ".git"), "pre-commit", `cd tree && "${process.execPath}" "${CLI}" diff`);
  commit(worktree, { "tree/nodes/one.yml": "pillars: {x: 2}" });
  expect(output()).toContain("x changes on 1 node");
});

test("two revisions compare in the pre-receive hook of a bare repository", () => {
  const clone = repository(fleet("{x: 1}"));
  const bare = tempFolder();
  git(clone, "clone", "--quiet", "--bare", ".", bare);
  const output = addHook(
    bare,
    "pre-receive",
    `read old new ref; "${process.execPath}" "${CLI}" diff --root . $old $new`,
  );
  git(commit(clone, fleet("{x: 2}")), "push", "--quiet", bare, "main");
  expect(output()).toContain("x changes on 2 nodes");
});

test("a checkout that belongs to another user is refused with git's cure", () => {
  const root = repository(fleet("{x: 1}"));
  const { stderr } = run(root, ["resolve", "one", "--rev", "HEAD"], { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" });
  expect(stderr).toMatch(/git refuses the repository.*another user.*--add safe\.directory \S/s);
});

test("the lock of a git that was killed in a checkout is named", () => {
  const root = repository(fleet("{x: 1}"));
  writeFiles(root, { ".git/index.lock": "" });
  writeFiles(root, fleet("{x: 2}"));
  const serve = () => openWorkspace({ root }).whenQuiet({}, (request) => request.resolve("one").pillars.get("x"), 1500);
  expect(serve).toThrow(".git/index.lock is still there");
  rmSync(join(root, ".git/index.lock"));
  expect(serve()).toBe(2);
});
