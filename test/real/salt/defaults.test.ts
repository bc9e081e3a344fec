// One real master, with a tree that has no settings. No slip may reach a minion.
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { BIN, execute, PYTHON, Site } from "./support/site.js";

const PGP = "-----BEGIN PGP MESSAGE-----\\n\\nhQEMAw2B674HRhwSAQgA\\n=Eqsm\\n-----END PGP MESSAGE-----";
const importing = (file) => `{% import_yaml '${file}' as data %}\npillars: {value: {{ data | json }} }`;
const including = (file) => `pillars:\n  value: |\n    {% filter indent(4) %}{% include '${file}' %}{% endfilter %}`;

/** Each is a node's file, the code of its error, and the file and line that the error must name. */
const SLIPS = {
  "missing class": ["classes:\n  - dbb", "class-not-found", "nodes/slip.yml:2"],
  "class with two files": ["classes:\n  - twice", "ambiguous-class", "classes/twice.yml:1"],
  "class name that changes later": ["classes: [early, 'role.${role}']", "class-name-changed", "nodes/slip.yml:1"],
  "misspelt section": ["classes: [db]\npilars: {a: 1}", "unknown-key", "nodes/slip.yml:2"],
  "undefined variable": ["pillars:\n  value: a{{ grians }}", "undefined-variable", "nodes/slip.yml:2"],
  "misspelt reference": ["classes: [db]\npillars:\n  value: ${db:pasword}", "unresolved-reference", "nodes/slip.yml:3"],
  "bare name": ["pillars:\n  value: echo ${target}", "unresolved-reference", "nodes/slip.yml:2"],
  "glob that matches nothing": ["classes:\n  - rolls.*", "empty-glob", "nodes/slip.yml:2"],
  "reference in a key": ["classes: [db]\npillars:\n  ${db:port}: 1", "reference-in-key", "nodes/slip.yml:3"],
  "malformed query": ["pillars:\n  value: $[ if exports:address = 1 ]", "invalid-query", "nodes/slip.yml:2"],
  "misspelt export": ["pillars:\n  value: $[ exports:adress ]", "unknown-export", "nodes/slip.yml:2"],
  "PGP message": [`pillars:\n  value: "${PGP}"`, "decrypt", "nodes/slip.yml:2"],
  "PGP message with no end": [
    `pillars:\n  value: "-----BEGIN PGP MESSAGE-----\\n\\n${"hQEM".repeat(16)}"`,
    "decrypt",
    "nodes/slip.yml:2",
  ],
  "conflict markers": [including("data/conflict.txt"), "merge-conflict", "data/conflict.txt:1"],
  "pointer of Git LFS": [including("data/lfs.txt"), "unreadable-file", "data/lfs.txt:1"],
  "git-crypt's bytes": [including("data/crypt.txt"), "unreadable-file", "data/crypt.txt:1"],
  "SOPS ciphertext": [importing("data/sops.yml"), "decrypt", "data/sops.yml:"],
};

const TREE = {
  "classes/db.yml": "pillars: {db: {password: hunter2, port: 1}}",
  "classes/twice.yml": "",
  "classes/twice/init.yml": "",
  "classes/early.yml": "pillars: {role: a}",
  "classes/role/a.yml": "pillars: {role: b}",
  "classes/role/b.yml": "",
  "nodes/peer.yml": "exports: {address: 192.0.2.1}",
  "data/conflict.txt": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n",
  "data/lfs.txt": `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 1\n`,
  "data/crypt.txt": "\0GITCRYPT\0abcdefghijkl",
  "data/sops.yml": `token: ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]
sops:\n  mac: ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:str]\n  lastmodified: "2026-01-01T00:00:00Z"\n  version: 3.9.0\n`,
};

const ORDINARY = `classes: [db, !optional absent, !optional 'rolls.*']
pillars:
  value: 'cd \${HOME}; echo \${1} \${x:-y} \${f%.txt} $<db:port>{{ "x" if nothing is defined else "" }}'
  armour: !unsafe "${PGP}"`;

const SECRET = "pillars:\n  password: ab${cdqz}ef";

let site: Site;
let outputs = {};

beforeAll(async () => {
  site = new Site(TREE);
  const state = `${site.dir}/out/{{ grains.id }}:\n  file.managed:\n    - contents: {{ pillar.get('value', 'none') | json }}`;
  site.write({
    "states/top.sls": "base: {'*': [write]}",
    "states/write.sls": state,
    "states/orchestrate.sls": `${site.dir}/out/orchestrated:\n  file.touch`,
  });
  await site.configureMaster();
  await site.install(site.master, "--path", site.tree);
  site.configureMinion("slip");
  site.configureMinion("twin", { id: "master" });
  await site.startMaster();

  // One start of a minion applies its states once for each version of its node's file.
  const files = {
    ...Object.fromEntries(Object.entries(SLIPS).map(([name, [text]]) => [name, text])),
    SECRET,
    ORDINARY,
  };
  const steps = Object.values(files).map((text) => [join(site.tree, "nodes/slip.yml"), text]);
  const script = join(import.meta.dirname, "support/apply_each.py");
  const { status, stdout, stderr } = await execute(
    PYTHON,
    [script, join(site.dir, "slip"), join(site.dir, "out/slip")],
    {
      input: JSON.stringify(steps),
      timeout: 280_000,
    },
  );
  expect(status, stderr).toBe(0);
  outputs = Object.fromEntries(JSON.parse(stdout).map((output, index) => [Object.keys(files)[index], output]));
}, 400_000);
afterAll(() => site.close());

test.each(Object.entries(SLIPS))("%s: state.apply refuses, and names the line", (name, [, code, position]) => {
  expect(outputs[name]).toEqual({
    written: null,
    result: [
      expect.stringContaining("Pillar failed to render"),
      expect.stringMatching(`error\\[${code}\\].*${position}`),
    ],
  });
});

test("another tool's text, an optional class and ciphertext that is data all pass", () => {
  expect(outputs.ORDINARY.written).toBe("cd ${HOME}; echo ${1} ${x:-y} ${f%.txt} 1\n");
});

test("neither the minion nor the log is told any part of a password", () => {
  expect(outputs.SECRET.result.join()).toMatch(/error\[unresolved-reference\].*nodes\/slip.yml:2/);
  expect(outputs.SECRET.result.join() + site.masterLog()).not.toMatch(/cdqz|hunter2/);
});

test("the master's log has the help that the minion is not sent", () => {
  expect(site.masterLog()).toMatch(/did you mean "?exports:address|did you mean "?address/i);
});

test("orchestration needs no node for the master's id, and a minion of that id does", async () => {
  const orchestration = await execute(join(BIN, "salt-run"), ["-c", site.master, "state.orchestrate", "orchestrate"]);
  expect(orchestration.status, orchestration.stdout).toBe(0);
  expect(site.has("out/orchestrated")).toBe(true);
  const { status, text } = await site.call("twin", "state.apply");
  expect(status).not.toBe(0);
  expect(text).toContain("error[node-not-found]");
  expect(site.has("out/master")).toBe(false);
});
