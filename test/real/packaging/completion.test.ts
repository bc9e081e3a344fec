import { execFileSync } from "node:child_process";
import { chmodSync, existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { PROJECT, SALT, venv } from "../../support/python.js";
import { condaPrograms } from "../../support/tools.js";
import { makeTree, run, tempFolder } from "../../support/trees.js";
import { newUser } from "./support.js";

const TREE = {
  "classes/roles/db.yml": "states: [postgres.server]\npillars: {postgres: {port: 5432, tuning: {cache: 1}}}",
  "classes/roles/web.yml": "pillars: {nginx: {workers: 2}, 'odd $(key)': 1, \"bell\\a\": 1}",
  "nodes/db01.yml": "classes: [roles.db]",
  "nodes/web01.yml": "classes: [roles.web]",
  "other tree/classes/a.yml": "",
  "other tree/nodes/far01.yml": "",
  "grains.json": "{}",
};

/** What is typed, and what Tab makes of it. */
const TABS = [
  ["res", "resolve "],
  ["salt doc", "salt doctor "],
  ["resolve --outp", "resolve --output "],
  ["resolve --output=j", "resolve --output=json "],
  ["top w", "top web01 "],
  ["resolve --class roles.web roles.d", "resolve --class roles.web roles.db "],
  ["resolve db01 --key post", "resolve db01 --key postgres:"],
  ["explain db01 postgres:p", "explain db01 postgres:port "],
  ["explain db01 postgres:tuning:", "explain db01 postgres:tuning:cache "],
  ["explain db01 'postgres:p", "explain db01 'postgres:port' "],
  ["nodes --where nginx:w", "nodes --where nginx:workers="],
  ["explain web01 odd", "explain web01 odd\\ \\$\\(key\\) "],
  ["top --root 'other tree' ", "top --root 'other tree' far01 "],
  ["top --grains gr", "top --grains grains.json "],
  ["top --root cla", "top --root classes/"],
  ["top zzz", "top zzz"],
];

test.each(["bash", "zsh", "fish"])("Tab completes in a real %s", (shell) => {
  const args = [
    join(PROJECT, "test/real/packaging/press_tab.py"),
    shell,
    ...TABS.map(([typed]) => `pillarclass ${typed}`),
  ];
  const env = newUser(condaPrograms("shells", ["zsh", "fish"]));
  const lines = execFileSync(join(venv(SALT), "python"), args, { cwd: makeTree(TREE), env, encoding: "utf8" });
  expect(lines.split("\n").slice(0, -1)).toEqual(TABS.map(([, completed]) => `pillarclass ${completed}`));
});

function offered(root, line, env = {}) {
  const { status, stdout, stderr } = run(root, ["completion", "fish", `--line=${line}`], env);
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return stdout.split("\n").slice(1, -1);
}

test.each([
  ["pillarclass inventory --key ", ["__saltclass__:", "postgres:", "nginx:", "odd $(key)"]],
  ["pillarclass inventory db* --key ", ["__saltclass__:", "postgres:"]],
  ["pillarclass resolve --class roles.web --key n", ["nginx:"]],
  ["pillarclass explain db01 ", ["__saltclass__:", "postgres:", "roles.db", "postgres.server"]],
  ["pillarclass nodes --state ", ["postgres.server"]],
  ["NO_COLOR=1 pillarclass top -o json --strict ", ["db01", "web01"]],
  ["pillarclass top --root=other\\ tree ", ["far01"]],
  ["pillarclass explain nobody ", []],
  ["pillarclass top --grains missing.json ", []],
])("%s", (line, words) => {
  expect(offered(makeTree(TREE), line)).toEqual(words);
});

test("outside a tree, it offers no node and says nothing", () => {
  expect(offered(tempFolder(), "pillarclass top ")).toEqual([]);
});

test("it offers the keys of a SOPS file, and never runs sops", () => {
  const root = makeTree({
    "nodes/db01.yml": [
      "pillars:",
      "  password: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]",
      "sops:",
      "  mac: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]",
      "  version: 3.9.0",
    ].join("\n"),
    "bin/sops": '#!/bin/sh\ntouch "$0.ran"\nexit 128\n',
  });
  chmodSync(join(root, "bin/sops"), 0o755);
  const env = { PATH: `${join(root, "bin")}:${process.env.PATH}` };
  expect(offered(root, "pillarclass explain db01 pa", env)).toEqual(["password"]);
  expect(existsSync(join(root, "bin/sops.ran"))).toBe(false);
  run(root, ["resolve", "db01"], env);
  expect(existsSync(join(root, "bin/sops.ran"))).toBe(true);
});
