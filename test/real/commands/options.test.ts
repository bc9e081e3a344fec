import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { makeAgeKey, makePgpKey } from "../../support/tools.js";
import { makeTree, run, tempFolder, writeFiles } from "../../support/trees.js";
import { fleet, repository } from "./support.js";

const json = (root, args) => JSON.parse(run(root, [...args, "--output", "json"]).stdout);

test("--rev reads a commit and not the disk, and an unknown one is a wrong call", () => {
  const root = repository(fleet("{port: 80}"));
  writeFiles(root, { "classes/a.yml": "[" });
  expect(json(root, ["inventory", "--rev", "HEAD", "--key", "port"])).toEqual({ one: 80, two: 80 });
  expect(run(root, ["check", "--rev", "HEAD"]).status).toBe(0);
  expect(openTree(root, { rev: "main" }).resolve("one").pillars).toEqual({ port: 80 });
  expect(run(root, ["resolve", "one", "--rev", "nothing"])).toMatchObject({ status: 2, stdout: "" });
});

test("inventory --key names the nodes that lack it, and fails when all do", () => {
  const root = makeTree({ "nodes/a.yml": "pillars: {port: null}", "nodes/b.yml": "pillars: {host: b}" });
  expect(run(root, ["inventory", "--key", "port"])).toEqual({
    status: 0,
    stdout: "a: null\n",
    stderr: "1 of 2 nodes lack the key, and are left out: b\n",
  });
  expect(run(root, ["inventory", "--key", "hots"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining('did you mean "host"?'),
  });
});

test("--ids adds the minions that a pattern matches, and fails for the others", () => {
  const root = makeTree({
    "pillarclass.yml": "node_patterns: {'web*': [a]}",
    "classes/a.yml": "pillars: {k: {{ pillar.k }} }",
    "keys.json": '{"minions": ["web1", "db1"]}',
    "pillars.json": '{"web1": {"k": 1}}',
  });
  expect(run(root, ["inventory", "--ids", "keys.json", "--pillar-by-node", "pillars.json", "--key", "k"])).toEqual({
    status: 1,
    stdout: "web1: 1\n",
    stderr: expect.stringContaining('error[node-not-found]: there is no node "db1"'),
  });
});

test("--profile adds stages, files, Salt calls and caches to standard error alone", () => {
  const root = makeTree({ "nodes/n.yml": "pillars: {k: {{ salt['cmd.run']() }} }", a: "cmd.run: [{returns: 1}]" });
  const { stdout, stderr } = run(root, ["resolve", "n", "--key", "k", "--answers", "a", "--profile"]);
  expect(stdout).toBe("1\n");
  for (const row of ["rendering", "total", "nodes/n.yml", "cmd.run", "documents"]) {
    expect(stderr).toMatch(new RegExp(`^${row} +\\d`, "m"));
  }
});

test("an XML parser reads the JUnit report as these cases", () => {
  const root = makeTree({
    "nodes/bad.yml": 'classes: ["<a>&\\"\\e"]',
    "nodes/good.yml": "",
    "nodes/partial.yml": "pillars: {k: {{ salt['cmd.run']() }} }",
  });
  const { status, stdout } = run(root, ["check", "--allow-unknown", "--output", "junit"]);
  const script = `
import json, sys, xml.etree.ElementTree as xml
suite = xml.parse(sys.stdin.buffer).find("testsuite")
print(json.dumps([suite.attrib, *([case.get("name"), *(child.tag for child in case)] for case in suite)]))`;
  const parsed = execFileSync(process.env.PYTHON ?? "python3", ["-c", script], { input: stdout, encoding: "utf8" });
  expect(status).toBe(1);
  expect(JSON.parse(parsed)).toEqual([
    { name: "pillarclass check", tests: "4", failures: "1", errors: "0", skipped: "1" },
    ['nodes/bad.yml:1:11: there is no class "<a>&"\\u001b"', "failure"],
    [expect.stringContaining("cmd.run"), "system-out"],
    ["good"],
    ["partial", "skipped"],
  ]);
});

test("check keeps the lines of a broken answers file to itself", () => {
  const { status, stderr } = run(makeTree({ a: "cmd.run: [{returns: tr0ub4dor: x]" }), ["check", "--answers", "a"]);
  expect([status, stderr.includes("a:1:"), stderr.includes("tr0ub4dor")]).toEqual([1, true, false]);
});

describe("a plain pillar", () => {
  const plainTree = () => {
    const root = tempFolder();
    writeFiles(root, {
      "top.sls": "base:\n  'os:Debian':\n    - match: grain\n    - web\n  'mail*': [common]",
      "web.sls": "include: [common]\nport: 80",
      "common.sls": "site: ams",
      "old.sls": "a: 1",
      "grains.json": '{"web1": {"os": "Debian"}, "db1": {"os": "Suse"}}',
    });
    return root;
  };
  const grains = ["--grains-by-node", "grains.json"];

  test("every command takes its fleet from the grains", () => {
    const root = plainTree();
    expect(json(root, ["inventory", ...grains])).toEqual({ db1: {}, web1: { site: "ams", port: 80 } });
    expect(json(root, ["nodes", "--class", "common", ...grains])).toEqual(["web1"]);
    expect(run(root, ["graph", "web1", ...grains]).stdout).toBe("web1\n└── web\n    └── common\n");
    const { findings } = json(root, ["check", ...grains]);
    expect(findings.map(({ code }) => code).sort()).toEqual(["empty-pillar", "unused-class", "unused-target"]);
  });

  test("with no minions named, the commands say so", () => {
    const root = plainTree();
    expect(run(root, ["check"])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^No node was checked, only 3 SLS files/m),
    });
    expect(run(root, ["graph"]).stdout).toBe("old\n\nweb\n└── common\n");
    expect(run(root, ["inventory"]).stderr).toContain("--ids or --grains-by-node");
  });

  test("beside classes, it is what templates see, and what --merged lays them over", () => {
    const plain = plainTree();
    const root = makeTree({ "nodes/web1.yml": "pillars: {port: {{ pillar.port + 1 }} }" });
    const args = ["resolve", "web1", "--pillar", plain, "--grains-by-node", join(plain, "grains.json")];
    expect(json(root, args)).not.toHaveProperty("site");
    expect(json(root, [...args, "--merged"])).toMatchObject({ site: "ams", port: 81 });
  });
});

test("a SOPS file needs its key to be printed, and reports say what they could not read without it", () => {
  const key = makeAgeKey();
  onTestFinished(() => key.remove());
  const root = makeTree({
    "nodes/n.yml": key.encrypt("classes: [a]\npillars: {word: tr0ub4dor}\n"),
    "nodes/m.yml": "classes: [b]",
    "classes/a.yml": "",
    "classes/b.yml": key.encrypt("pillars: {word: tr0ub4dor}\n"),
  });
  const withKey = ["--sops-age-key-file", key.keyFile];
  const word = (...args) => run(root, ["resolve", "m", "--key", "word", ...args]);
  expect(word()).toMatchObject({ status: 1, stdout: "" });
  expect(word(...withKey).stdout).toBe("tr0ub4dor\n");
  expect(word("--hide", "secrets").stdout).toBe("(encrypted)\n");
  expect(word("--hide", "secrets", ...withKey).stdout).toBe("(hidden)\n");

  // Both have an encrypted value, but only n has a class that cannot be read.
  expect(json(root, ["check"])).toMatchObject({ ok: false, partlyChecked: ["n"], findings: [{ code: "decrypt" }] });
  expect(run(root, ["check", "m"]).status).toBe(0);
  expect(run(root, ["check", "--allow-unknown"]).status).toBe(0);
  const doubt = { status: 0, stderr: expect.stringContaining("warning[decrypt]") };
  expect(run(root, ["nodes", "--class", "b"])).toMatchObject({ ...doubt, stdout: "m\n" });
  expect(run(root, ["nodes", "m", "--where", "word=tr0ub4dor"])).toMatchObject({ ...doubt, stdout: "" });
  expect(run(root, ["graph", "n"])).toMatchObject(doubt);
  expect(() => openTree(root).nodes({ classes: ["a"] })).toThrow(/decrypt/);
  expect(openTree(root, { sopsAgeKeyFile: key.keyFile }).nodes({ where: { word: "tr0ub4dor" } })).toEqual(["m", "n"]);
});

test("--gpg-keydir decrypts, and inventory --hide keeps the result to itself", () => {
  const key = makePgpKey();
  onTestFinished(() => key.remove());
  const word = JSON.stringify(key.encrypt("tr0ub4dor"));
  const root = makeTree({ "nodes/n.yml": `pillars:\n  word: ${word}\n  url: db://\${word}@db1` });
  const args = ["inventory", "--key", "url", "--gpg-keydir", key.keydir];
  expect(json(root, args)).toEqual({ n: "db://tr0ub4dor@db1" });
  expect(json(root, [...args, "--hide", "secrets"])).toEqual({ n: "(hidden)" });
});
