import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { makePgpKey } from "../../support/tools.js";
import { CLI, makeTree, run, tempFolder, writeFiles } from "../../support/trees.js";
import { acceptMinions } from "./record-support.js";
import { execute, Site } from "./support/site.js";

const TREE = {
  "classes/base.yml": "environment: base\npillars: {ratio: 16.0, ports: {80: http}, flag: 1}",
  "classes/os.yml": `pillars: {os: "{{ __grains__['os'] }}", rack: {{ __salt__['grains.get']('dc:rack', 0) }} }`,
  "classes/merged.yml": "pillars: {{ __salt__['slsutil.merge']({'a': 1}, {'b': 2}) | tojson }}",
  "classes/flag.yml": "pillars: {flag: true, ports: {443: '$<ratio>'}}",
  "nodes/same.yml": "classes: [base, os, merged]",
  "nodes/web1.yml": "classes: [base, flag]",
  "nodes/web2.yml": "classes: [base, flag]",
  "nodes/crashes.yml": "pillars: {a: 1, b: '${a}'}",
  "nodes/cycle.yml": "pillars: {a: '${b}', b: '${a}'}",
  "grains.json": '{"same": {"os": "Debian", "dc": {"rack": 7}}}',
};

function compare(files, ...args) {
  const options = { cwd: makeTree(files) };
  return execute(process.execPath, [CLI, "salt", "compare", "--grains-by-node", "grains.json", ...args], options);
}

test("each change is shown once with its nodes, and so is a node that either side fails", async () => {
  const { status, stdout, stderr } = await compare(TREE, "--output", "json");
  expect(JSON.parse(stdout)).toEqual({
    salt: expect.stringMatching(/^300\d\./),
    nodes: 5,
    same: 1,
    differences: [
      { key: "ports:443", salt: "$<ratio>", pillarclass: 16, nodes: ["web1", "web2"] },
      { key: "flag", salt: 1, pillarclass: true, nodes: ["web1", "web2"] },
    ],
    failures: [
      { node: "crashes", salt: expect.stringMatching(/^TypeError/) },
      { node: "cycle", pillarclass: expect.stringContaining("error[reference-cycle]") },
    ],
  });
  expect(stderr).toContain("nodes/cycle.yml:1:");
  expect(status).toBe(1);
});

test("the text shows both sides with their types", async () => {
  const { stdout } = await compare(TREE, "web*");
  expect(stdout).toContain("ports:443 on web1, web2\n  salt         '$<ratio>'\n  pillarclass  16.0\n");
  expect(stdout).toMatch(/2 nodes against Salt .*: 0 the same, 2 different, 0 failing\n$/);
});

test("it succeeds when nothing would change", async () => {
  expect(await compare(TREE, "same")).toEqual({
    status: 0,
    stdout: expect.stringMatching(/^1 node against Salt .*: 1 the same, 0 different, 0 failing\n$/),
    stderr: "",
  });
});

test("a plain tree is compared with Salt's own compiler", async () => {
  const cwd = tempFolder();
  writeFiles(cwd, {
    "top.sls": "base: {'web*': [web]}",
    "web.sls": "os: {{ grains.os }}",
    "g.json": '{"web1": {"os": "Debian"}}',
  });
  const { status, stdout } = await execute(process.execPath, [CLI, "salt", "compare", "--grains-by-node", "g.json"], {
    cwd,
  });
  expect(stdout).toMatch(/^1 node against Salt .*: 1 the same/);
  expect(status).toBe(0);
});

test("a dump is compared with no Salt, and nothing that it lacks passes", () => {
  const ids = ["same", "other", "silent", "broken", "masked", "absent"];
  const dump = {
    same: { ports: { 80: "http" }, list: [1, 2] },
    other: { ports: { 80: "http" }, list: [2, 1], old: true },
    silent: "Minion did not return. [Not connected]",
    broken: { _errors: ["it broke"] },
    masked: { ports: { 80: "**********" } },
    stranger: {},
  };
  const nodes = Object.fromEntries(ids.map((id) => [`nodes/${id}.yml`, "pillars: {ports: {80: http}, list: [1, 2]}"]));
  const root = makeTree({ ...nodes, "dump.json": JSON.stringify(dump) });
  const against = (...args) => run(root, ["salt", "compare", "--against", "dump.json", ...args], { PATH: "" });
  const { status, stdout } = against("-o", "json");
  expect(JSON.parse(stdout)).toEqual({
    nodes: 7,
    same: 1,
    differences: [
      { key: "list", salt: [2, 1], pillarclass: [1, 2], nodes: ["other"] },
      { key: "old", salt: true, nodes: ["other"] },
    ],
    failures: [
      { node: "absent", salt: "the dump has no such minion" },
      { node: "broken", salt: "it broke" },
      { node: "masked", salt: expect.stringContaining("unmask=True") },
      { node: "silent", salt: dump.silent },
      { node: "stranger", pillarclass: expect.stringContaining("node-not-found") },
    ],
    settings: "node_patterns: {'*': []}\n",
  });
  expect(against("other", "--hide", "all").stdout).toContain("old on other\n  salt         '(hidden)'\n");
  expect([status, against("same").status]).toEqual([1, 0]);
});

test("it refuses a tree that SaltClass cannot read", async () => {
  const { status, stderr } = await compare(TREE, "--dialect", "reclass");
  expect(stderr).toContain("SaltClass reads only the saltclass dialect");
  expect(status).toBe(1);
});

test("secrets are hidden unless it is told otherwise, and it prints the rules that give SaltClass's result", async () => {
  const files = {
    "nodes/slip.yml": "classes: [gone]\nenvironment: base\npillars: {a: '${none}'}",
    "nodes/word.yml": "environment: base\npillars: {n: 1, password: 'hunter2$<n>'}",
    "grains.json": "{}",
  };
  const { stdout, stderr } = await compare(files);
  expect(stdout).toContain("password on word\n  salt         '(hidden)'\n  pillarclass  '(hidden)'");
  expect(stdout + stderr).not.toContain("hunter2");
  expect((await compare(files, "word", "--hide", "none")).stdout).toContain("'hunter21'");
  const settings = /^rules:\n(?: .*\n)+/m.exec(stdout)[0];
  expect(await compare({ ...files, "pillarclass.yml": settings }, "slip")).toMatchObject({ status: 0 });
});

test("a master's options, keys, minions and grains count for both sides", async () => {
  const key = makePgpKey();
  onTestFinished(key.remove);
  const site = new Site({});
  onTestFinished(() => site.close());
  site.write({
    "plain/top.sls": "base: {'*': [a, b]}",
    "plain/a.sls": `list: [{{ grains.os }}]\nenv: {{ opts.saltenv }}\nword: ${JSON.stringify(key.encrypt("tr0ub4dor"))}`,
    "plain/b.sls": "list: [2]",
  });
  await site.configureMaster({ pillar_merge_lists: true, renderer: "jinja|yaml|gpg", gpg_keydir: key.keydir });
  await acceptMinions(site, { web1: { os: "Debian" } });
  const compareUnderMaster = () => site.cli("salt", "compare", "--root", "plain", "--config-dir", site.master);
  expect(await compareUnderMaster()).toMatchObject({ status: 0, stdout: expect.stringMatching(/^1 node.*1 the same/) });
  site.write({ "plain/pillarclass.yml": "pillar_merge_lists: false" });
  expect(await compareUnderMaster()).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("differs from the master"),
  });
});

test("Salt gets the same answers, and runs nothing that a template names, even through slsutil.renderer", async () => {
  const cwd = tempFolder();
  writeFiles(cwd, {
    "top.sls": "base: {answered: [answered], nested: [nested]}",
    "answered.sls": "a: {{ salt['cmd.run']('echo a') }}\nb: {{ salt['cmd.run']('echo b') }}",
    "nested.sls": `x: {{ salt['slsutil.renderer'](string="{{ salt['file.touch']('${cwd}/touched') }}") }}`,
    "answers.yml": "cmd.run: [{args: [echo a], returns: one}, {args: [echo b], returns: two}]",
    "ids.txt": "answered\nnested\n",
  });
  const args = [CLI, "salt", "compare", "--ids", "ids.txt", "--answers", "answers.yml", "-o", "json"];
  const { same, failures } = JSON.parse((await execute(process.execPath, args, { cwd })).stdout);
  expect([same, failures.map(({ node }) => node), existsSync(join(cwd, "touched"))]).toEqual([1, ["nested"], false]);
  expect(failures[0].salt).toBeDefined();
});

test("Salt's side follows master_paths too", async () => {
  const { status, stdout } = await compare({
    "pillarclass.yml": "dialect: pillar\npillar_roots: {base: [pillar]}\nmaster_paths: {/no/such/pillar: pillar}",
    "pillar/top.sls": "base: {n: [a]}",
    "pillar/a.sls": `host: {{ salt['slsutil.renderer'](path='/no/such/pillar/n.yml') | tojson }}
there: {{ [salt['file.file_exists']('/no/such/pillar/n.yml'), salt['file.directory_exists']('/no/such/pillar')] }}`,
    "pillar/n.yml": "port: 1",
    "grains.json": '{"n": {}}',
  });
  expect([status, stdout]).toEqual([0, expect.stringContaining("1 the same")]);
});
