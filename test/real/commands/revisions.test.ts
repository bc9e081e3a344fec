import { readFileSync, realpathSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { makeTree, run, tempFolder, writeFiles } from "../../support/trees.js";
import { commit, fleet, git, repository } from "./support.js";

const ONE_TO_TWO = [{ path: ["x"], before: 1, after: 2, nodes: ["one", "two"] }];
const NODES = { "nodes/one.yml": "classes: [lib.a]", "nodes/two.yml": "classes: [lib.a]" };

function under(folder: string, files) {
  return Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
}

function changes(root: string, ...sides: string[]) {
  return openTree(root).diff(...sides).changes;
}

test("by default HEAD is compared with the working tree, and neither that nor the index is touched", () => {
  const root = repository(fleet("{x: 1}"));
  writeFiles(root, fleet("{x: 2}"));
  const stamps = () => [".git/index", "classes/a.yml", "."].map((path) => statSync(join(root, path)).ctimeMs);
  const before = stamps();
  expect(changes(root)).toMatchObject(ONE_TO_TWO);
  expect(stamps()).toEqual(before);
});

test("any spelling of a commit will do, and the tree may be a subfolder", () => {
  const top = repository(under("infra/salt class", fleet("{x: 1}")));
  git(top, "tag", "-a", "-m", "First", "v1");
  commit(top, under("infra/salt class", fleet("{x: 2}")));
  const root = join(top, "infra/salt class");
  writeFiles(root, fleet("{x: 3}"));
  for (const sides of [
    ["HEAD~1", "HEAD"],
    ["v1", "main"],
    ["main@{1}", ":/Change"],
  ])
    expect(changes(root, ...sides)).toMatchObject(ONE_TO_TWO);
  const inHook = run(root, ["diff", "v1", "main"], { GIT_DIR: join(top, ".git"), GIT_INDEX_FILE: ".git/index" });
  expect(inHook.stdout).toContain("x changes on 2 nodes");
});

test("a revision has its own settings and included files", () => {
  const files = {
    "pillarclass.yml": "classes_dir: ../kinds",
    "nodes/one.yml": "classes: [a]",
    "nodes/two.yml": "classes: [a]",
  };
  const template = { "kinds/a.yml": "pillars:\n  x: {% include 'x.j2' %}" };
  const top = repository({ ...under("tree", { ...files, "x.j2": "1" }), ...template });
  writeFiles(top, { "tree/x.j2": "2" });
  expect(changes(join(top, "tree"))).toMatchObject(ONE_TO_TWO);
});

test("odd file names and contents read the same from git as from the disk", () => {
  const ids = ["a b", "é😀", "tab\there", "line\nbreak", '"quoted"', "-dash", "*", ":(top)x"];
  const nodes = Object.fromEntries(ids.map((id) => [`nodes/${id}.yml`, `\ufeffpillars: {x: é}\r\n`]));
  const root = repository({ ...nodes, "classes/.keep": "", "nodes/.hidden.yml": "[", "nodes/empty.yml": "" });
  const { unchanged, nodes: fates } = openTree(root).diff();
  expect([unchanged, Object.values(fates).flat()]).toEqual([ids.length + 1, []]);
});

test("a file past the limit is refused in a revision too", () => {
  const root = commit(repository(fleet("{}")), { "classes/a.yml": "#".repeat(9 << 20) });
  expect(openTree(root).diff("HEAD~1", "HEAD").findings).toMatchObject([{ code: "limit-exceeded" }]);
});

test("the number of git calls does not grow with the files", () => {
  const callsWith = (length) => {
    const nodes = Array.from({ length }, (_, index) => [`nodes/${index}/n${index}.yml`, `pillars: {x: ${index}}`]);
    const root = repository(fleet("{}", Object.fromEntries(nodes)));
    const trace = join(tempFolder(), "trace");
    expect(run(root, ["diff"], { GIT_TRACE: trace }).stdout).toContain(`no change on ${length + 2} nodes`);
    return readFileSync(trace, "utf8").match(/built-in: git/g).length;
  };
  expect(callsWith(50)).toBe(callsWith(5));
});

test.each([
  ["a folder", "classes/lib", "../shared"],
  ["a file", "classes/lib/a.yml", "../../shared/a.yml"],
  ["an absolute path", "classes/lib", "ROOT/shared"],
])("a link to %s is followed inside the revision", (_, link, target) => {
  const root = realpathSync(makeTree({ ...NODES, "shared/a.yml": "pillars: {x: 1}", [join(link, "../.keep")]: "" }));
  symlinkSync(target.replace("ROOT", root), join(root, link));
  symlinkSync("loop", join(root, "shared/loop"));
  symlinkSync("..", join(root, "classes/up"));
  repository({}, root);
  writeFiles(root, { "shared/a.yml": "pillars: {x: 2}" });
  expect(changes(root)).toMatchObject(ONE_TO_TWO);
});

test("a root that is a link leads where it did in the revision", () => {
  const top = repository({ ...under("v1", fleet("{x: 1}")), ...under("v2", fleet("{x: 2}")) });
  symlinkSync("v1", join(top, "current"));
  commit(top);
  rmSync(join(top, "current"));
  symlinkSync("v2", join(top, "current"));
  expect(changes(join(top, "current"))).toMatchObject(ONE_TO_TWO);
});

test("what a link finds outside the repository is read from the disk, and said to be", () => {
  const outside = realpathSync(tempFolder());
  writeFiles(outside, { "a.yml": "pillars: {x: 1}" });
  const root = makeTree(NODES);
  symlinkSync(outside, join(root, "classes/lib"));
  expect(openTree(repository({}, root)).diff()).toMatchObject({
    unchanged: 2,
    caveats: [`${outside} is outside the repository, and was read as it is now`],
  });
});

test("a submodule is read at the commit that the revision names, or the message says that it cannot be", () => {
  const root = repository(NODES);
  git(root, "submodule", "--quiet", "add", repository({ "a.yml": "pillars: {x: 1}" }), "classes/lib");
  commit(root);
  commit(join(root, "classes/lib"), { "a.yml": "pillars: {x: 2}" });
  commit(root);
  expect(changes(root, "HEAD~1", "HEAD")).toMatchObject(ONE_TO_TWO);
  git(root, "submodule", "--quiet", "deinit", "--force", "classes/lib");
  expect(() => changes(root, "HEAD~1", "HEAD")).toThrow("in HEAD~1: the submodule classes/lib lacks the commit");
});

test("a revision from before the tree, or one that ignores it, is refused", () => {
  const top = repository({ ".gitignore": "tree" });
  const { status, stdout, stderr } = run(makeTree(fleet("{}"), join(top, "tree")), ["diff"]);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error\[tree-not-found\]: in HEAD: .*tree is not a tree: there is no such folder/);
});

test("a name that is a folder and a revision is refused, and both remedies work", () => {
  const root = repository(fleet("{x: 1}"));
  makeTree(fleet("{x: 2}"), join(root, "main"));
  expect(run(root, ["diff", "main"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("is both a folder and"),
  });
  expect(run(root, ["diff", "main~0", "./main"]).stdout).toContain("- 1\n  + 2");
});

test.each(["nothing", "--output=written", "--all", "^HEAD", "HEAD..HEAD", "HEAD:classes", ""])(
  "%j is no revision",
  (name) => {
    const root = repository(fleet("{}"));
    const { status, stdout, stderr } = run(root, ["diff", "--", name]);
    expect([status, stdout, git(root, "status", "--porcelain")]).toEqual([2, "", ""]);
    expect(stderr).toContain("is neither a folder nor a git revision");
  },
);

test("without a repository or without git, the message says so, and folders still compare", () => {
  const root = makeTree(fleet("{x: 2}"));
  expect(run(root, ["diff"]).stderr).toContain("git finds no repository");
  const noGit = { PATH: tempFolder() };
  expect(run(root, ["diff"], noGit).stderr).toContain("git cannot be run");
  expect(run(root, ["diff", makeTree(fleet("{x: 1}"))], noGit).stdout).toContain("x changes on 2 nodes");
});
