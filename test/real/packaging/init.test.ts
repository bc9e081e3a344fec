import { execFileSync, spawnSync } from "node:child_process";
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { Ajv } from "ajv";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { plainTree, run, tempFolder, writeFiles } from "../../support/trees.js";
import { newUser } from "./support.js";

function newTree() {
  const folder = tempFolder();
  expect(run(folder, ["init", "new/tree"])).toMatchObject({ status: 0, stderr: "" });
  return join(folder, "new/tree");
}

test("the new tree resolves, and check finds nothing in it", () => {
  const root = newTree();
  expect(JSON.parse(run(root, ["resolve", "web01", "-o", "json"]).stdout)).toMatchObject({
    packages: ["curl", "nginx"],
    nginx: { port: 8080, server_name: "www.example.com" },
  });
  expect(JSON.parse(run(root, ["check", "-o", "json"]).stdout)).toMatchObject({ ok: true, nodes: 1, findings: [] });
});

test("a misspelt class fails its node", () => {
  const root = newTree();
  writeFiles(root, { "nodes/typo.yml": "classes: [roles.wbe]" });
  expect(run(root, ["resolve", "typo"])).toMatchObject({ status: 1, stdout: "" });
});

test("each file names a schema that is there, and that accepts it but not a misspelt key", () => {
  const root = newTree();
  for (const path of ["pillarclass.yml", "classes/base.yml", "classes/roles/web.yml", "nodes/web01.yml"]) {
    const text = readFileSync(join(root, path), "utf8");
    const [, schema] = /^# yaml-language-server: \$schema=(.*)/.exec(text);
    const accepts = new Ajv({ strict: false }).compile(JSON.parse(readFileSync(join(root, dirname(path), schema))));
    expect([accepts(parse(text)), accepts({ pilars: {} })], path).toEqual([true, false]);
  }
});

test("the steps of its CI job show a change, and fail on an error", () => {
  const root = newTree();
  const env = { ...newUser(), GITHUB_BASE_REF: "main", GITHUB_STEP_SUMMARY: join(tempFolder(), "summary") };
  const git = (...args) => execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@a", ...args], { cwd: root });
  git("init", "-q", "-b", "origin/main");
  git("add", ".");
  git("commit", "-qm", "Start");
  const { steps } = parse(readFileSync(join(root, ".github/workflows/pillarclass.yml"), "utf8")).jobs.check;
  const [install, check, diff] = steps.flatMap(({ run }) => run ?? []);
  const step = (script) => spawnSync("bash", ["-ec", script], { cwd: root, env, encoding: "utf8" });

  expect(step(install).stderr).toContain("PILLARCLASS_SOURCE: set this variable");
  writeFiles(root, { "nodes/web01.yml": "classes: [roles.web]" });
  expect([step(check).status, step(diff).status]).toEqual([0, 0]);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).toContain("nginx:port");
  writeFiles(root, { "nodes/web01.yml": "classes: [roles.wbe]" });
  expect(step(check)).toMatchObject({ status: 1, stdout: expect.stringContaining("::error file=nodes/web01.yml") });
});

test.each(["pillarclass.yml", "nodes/mine.yml", ".github/workflows/pillarclass.yml", ".github"])(
  "beside %s it writes nothing",
  (path) => {
    const folder = tempFolder();
    writeFiles(folder, { [path]: "mine" });
    const before = readdirSync(folder, { recursive: true });
    expect(run(folder, ["init"])).toMatchObject({ status: 1, stderr: expect.stringContaining(path.split("/")[0]) });
    expect(readdirSync(folder, { recursive: true })).toEqual(before);
    expect(readFileSync(join(folder, path), "utf8")).toBe("mine");
  },
);

test("when a late file cannot be written, it takes back the earlier ones, and only those", () => {
  const folder = tempFolder();
  writeFiles(folder, { "README.md": "mine" });
  symlinkSync("nowhere", join(folder, ".github"));
  expect(run(folder, ["init"])).toMatchObject({ status: 1, stderr: expect.stringContaining("nothing was written") });
  expect(readdirSync(folder)).toEqual([".github", "README.md"]);
});

const TOP = "base: {'*': []}";

test.each([
  [{ "classes/a.yml": "", "nodes/n.yml": "" }, null],
  [{ "top.sls": TOP, "salt/minion.sls": "" }, { pillar_roots: { base: ["."] } }],
  [
    { "top.sls": TOP, "pillar/top.sls": TOP },
    { pillar_roots: { base: ["pillar"] }, file_roots: { base: ["."] } },
  ],
  [
    {
      "srv/pillar/base/top.sls": TOP,
      "srv/pillar/qa/top.sls": TOP,
      "srv/salt/top.sls": TOP,
      "formulas/ntp/ntp/init.sls": "",
    },
    {
      pillar_roots: { base: ["srv/pillar/base"], qa: ["srv/pillar/qa"] },
      file_roots: { base: ["srv/salt", "formulas/ntp"] },
    },
  ],
  [
    { "pillar/dev/top.sls": TOP, "pillar/prod/top.sls": TOP, "pillar/base/a.sls": "" },
    { pillar_roots: { base: ["pillar/prod", "pillar/base"] } },
  ],
  [
    { "classes/a.yml": "", "targets/n.yml": "", "site/grains.json": "{}", "site/ids.txt": "n" },
    { dialect: "reclass", nodes_dir: "targets", recorded: "site" },
  ],
  [
    { "classes/a.yml": "", "nodes/n.yml": "", "pillar/top.sls": TOP, "states/a.sls": "" },
    { host_pillar: "pillar", file_roots: { base: ["states"] } },
  ],
])("in the tree %j it writes only the settings", (files, settings) => {
  const root = plainTree(files);
  const before = readdirSync(root, { recursive: true });
  const { status, stdout } = run(root, ["init"]);
  expect({ status, opens: !stdout.includes("does not open") }).toEqual({ status: 0, opens: true });
  expect(parse(readFileSync(join(root, "pillarclass.yml"), "utf8"))).toEqual(settings);
  expect(readdirSync(root, { recursive: true }).sort()).toEqual([...before, "pillarclass.yml"].sort());
});

test("it says what a tree still needs", () => {
  expect(run(plainTree({ "top.sls": TOP }), ["init"]).stdout).toMatch(/ids and grains: run "pillarclass salt record"/);
  const calls = plainTree({ "classes/a.yml": "", "nodes/n.yml": "pillars: {a: {{ salt['site.a']() }} }" });
  expect(run(calls, ["init"]).stdout).toContain("What Salt's functions answer, for 1 of 1 nodes");
});
