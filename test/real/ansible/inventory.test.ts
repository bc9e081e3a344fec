import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { PROJECT, PYTHON_ENV, venv } from "../../support/python.js";
import { makeAgeKey, makePgpKey } from "../../support/tools.js";
import { makeTree, run, tempFolder, writeFiles } from "../../support/trees.js";
import { walkThrough } from "../commands/walkthrough.js";

const SCRIPT = join(PROJECT, "dist", "ansible.js");
const COMPLAINT = /WARNING\]|\[ERROR\]/;

function start(program, args, root, extra = {}) {
  const home = tempFolder();
  const env = {
    ...PYTHON_ENV,
    PILLARCLASS_ROOT: root,
    ANSIBLE_HOME: home,
    ANSIBLE_REMOTE_TMP: home,
    LC_ALL: "C.UTF-8",
    ...extra,
  };
  const { status, stdout, stderr } = spawnSync(program, args, { cwd: home, env, encoding: "utf8" });
  return { status, stdout, stderr };
}

const script = (root, ...args) => start(SCRIPT, args, root);
const ansible = (tool, root, args, env = {}) => start(join(venv("ansible"), tool), ["-i", SCRIPT, ...args], root, env);

describe("with ansible-core", () => {
  test("ansible-inventory lists the example fleet with the values of `pillarclass inventory`", () => {
    const { status, stdout, stderr } = ansible("ansible-inventory", PROJECT, ["--list"]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringMatching(COMPLAINT) });
    const listed = JSON.parse(stdout);
    expect(listed._meta.hostvars).toEqual(JSON.parse(run(PROJECT, ["inventory", "--output", "json"]).stdout));
    expect(listed.roles_db.hosts).toEqual(["db01.ams", "db01.fra"]);
  });

  test("a playbook targets a reclass class's group, and reads its variables", () => {
    const root = makeTree({
      "reclass-config.yml": "",
      "classes/roles/web-front.yml": `
applications: [nginx]
parameters:
  ansible_connection: local
  ansible_python_interpreter: "{{ ansible_playbook_python }}"
  url: http://\${site}
  greeting: "{{ inventory_hostname | upper }}"
  alert: {__ansible_unsafe: "{{ $labels.job }}"}
  numbers: [16.0, 12345678901234567890, .inf]
`,
      "nodes/web01.yml": "classes: [roles.web-front]\nparameters: {site: ams}",
      "nodes/db01.yml": "parameters: {ansible_connection: local}",
      "play.yml": `
- hosts: roles_web_front
  gather_facts: false
  tasks:
    - copy:
        dest: "{{ playbook_dir }}/{{ inventory_hostname }}.txt"
        content: "{{ url }} {{ greeting }} {{ alert }} {{ numbers }} {{ group_names }} {{ __reclass__.applications }}"
`,
    });
    const { status, stdout, stderr } = ansible("ansible-playbook", root, [
      "--connection=local",
      join(root, "play.yml"),
    ]);
    expect({ status, stderr }).toEqual({ status: 0, stderr: expect.not.stringMatching(COMPLAINT) });
    expect(stdout).not.toContain("db01");
    expect(readFileSync(join(root, "web01.txt"), "utf8")).toBe(
      "http://ams WEB01 {{ $labels.job }} [16.0, 12345678901234567890, inf] ['nginx_hosts', 'roles_web_front'] ['nginx']",
    );
  });

  test("the manual's examples run, with a real vault password", () => {
    const { shown, ran } = walkThrough("docs/ansible.md", [venv("ansible")]);
    expect(shown).toContain("ansible-vault encrypt_string");
    expect(ran).toBe(shown);
  }, 120_000);

  test("awkward names give valid groups, and no host gets another's variables", () => {
    const classes = ["all", "ungrouped", "_meta", "db", "10g", "zürich.a-b", "__proto__"];
    const root = makeTree({
      ...Object.fromEntries(classes.map((name) => [`classes/${name}.yml`, ""])),
      "nodes/db.yml": "classes: [db]\npillars: {password: hunter2, ports: {80: http, true: a}}",
      "nodes/web.yml": `classes: [${classes}]\nstates: [nginx.conf]`,
      "nodes/bare.yml": "",
    });
    const { stdout, stderr } = ansible("ansible-inventory", root, ["--list"]);
    const listed = JSON.parse(stdout);
    expect(listed.all.children.toSorted()).toEqual(
      [
        "ungrouped",
        "all_",
        "ungrouped_",
        "_meta_",
        "db_",
        "_10g",
        "zürich_a_b",
        "__proto__",
        "nginx_conf_hosts",
      ].sort(),
    );
    expect(listed.db_.hosts).toEqual(["db", "web"]);
    expect(listed.ungrouped.hosts).toEqual(["bare"]);
    expect(listed._meta.hostvars.db).toMatchObject({ password: "hunter2", ports: { 80: "http", true: "a" } });
    expect(Object.keys(listed._meta.hostvars.web)).toEqual(["__saltclass__"]);
    expect(stderr).toContain('the group of class "db" is "db_"');
    expect(stderr).not.toContain("[WARNING]");
  });

  test("a failing node leaves Ansible no hosts, and fails it when it is told to", () => {
    const root = makeTree({ "nodes/good.yml": "", "nodes/bad.yml": "pillars:\n  a: b: c\n" });
    const lenient = ansible("ansible-inventory", root, ["--list"]);
    expect(lenient.status).toBe(0);
    expect(lenient.stdout).not.toContain("good");
    expect(lenient.stderr).toContain("nodes/bad.yml:2");
    const env = { ANSIBLE_INVENTORY_ANY_UNPARSED_IS_FAILED: "true" };
    expect(ansible("ansible-inventory", root, ["--list"], env).status).not.toBe(0);
  });
});

describe("the script", () => {
  test("--host gives what --list does, and needs no other node to be sound", () => {
    const root = makeTree({ "nodes/a.yml": "pillars: {ratio: 2.0}" });
    const { a } = JSON.parse(script(root, "--list").stdout)._meta.hostvars;
    writeFiles(root, { "nodes/b.yml": "[" });
    const { stdout } = script(root, "--host", "a");
    expect(JSON.parse(stdout)).toEqual(a);
    expect(stdout).toContain('"ratio":2.0');
  });

  test("__reclass__ names the host as reclass's adapter does", () => {
    const root = makeTree({ "reclass-config.yml": "compose_node_name: true", "nodes/ams/web.yml": "" });
    const reclass = start(join(venv("reclass"), "reclass"), ["-b", root, "-a", "-n", "ams.web", "-o", "json"], root);
    const { name, node, environment } = JSON.parse(reclass.stdout).__reclass__;
    expect(JSON.parse(script(root, "--host", "ams.web").stdout).__reclass__).toMatchObject({ name, node, environment });
  });

  test("two names may share a group when they have the same hosts", () => {
    const root = makeTree({ "nodes/a.yml": "states: [x.y, x-y]" });
    expect(JSON.parse(script(root, "--list").stdout).x_y_hosts).toEqual({ hosts: ["a"] });
  });

  const twins = { "classes/x-y.yml": "", "classes/x_y.yml": "", "nodes/a.yml": "classes: [x-y]" };
  test.each([
    [
      "two classes for one group",
      { ...twins, "nodes/b.yml": "\nclasses: [x_y]" },
      /"x_y".*nodes\/b.yml:2.*nodes\/a.yml:1/s,
    ],
    [
      "a class and a state for one group",
      { "classes/ntp_hosts.yml": "", "nodes/a.yml": "classes: [ntp_hosts]", "nodes/b.yml": "states: [ntp]" },
      /state "ntp" and class "ntp_hosts".*nodes\/b.yml:1/s,
    ],
    ["keys that JSON writes alike", { "nodes/a.yml": "pillars: {p: [{80: a, '80': b}]}" }, /duplicate-key.*"p:0:80"/],
    ["a node named all", { "nodes/all.yml": "" }, /cannot be named "all"/],
    [
      "every failing node",
      { "nodes/a.yml": "[", "nodes/b.yml": "", "nodes/c.yml": "[" },
      /nodes\/a.yml.*nodes\/c.yml/s,
    ],
  ])("prints no inventory, and names %s", (_, files, message) => {
    expect(script(makeTree(files), "--list")).toEqual({
      status: 1,
      stdout: "",
      stderr: expect.stringMatching(message),
    });
  });

  test("a missing tree, nodes folder or node is an error, never an empty answer", () => {
    const root = makeTree({});
    const failure = (code) => ({ status: 1, stdout: "", stderr: expect.stringContaining(`error[${code}]`) });
    expect(script(root, "--host", "nobody")).toEqual(failure("node-not-found"));
    expect(script(join(root, "elsewhere"), "--list")).toEqual(failure("tree-not-found"));
    rmSync(join(root, "nodes"), { recursive: true });
    expect(script(root, "--list")).toEqual(failure("tree-not-found"));
  });

  test("takes exactly one of --list and --host", () => {
    expect(script(PROJECT).status).toBe(2);
    expect(script(PROJECT, "--list", "--host", "web01.ams").status).toBe(2);
  });
});

test("Ansible renders no decrypted string, nor one built from it, and gets no ciphertext", () => {
  const [age, pgp] = [makeAgeKey(), makePgpKey()];
  for (const key of [age, pgp]) onTestFinished(key.remove);
  const word = "ab{{ 7*7 }}cd";
  const block = JSON.stringify(pgp.encrypt(word));
  const root = makeTree({
    "classes/vault.yml": age.encrypt(`pillars: {sops: '${word}', port: 5432}`, "--encrypted-regex", "^pillars$"),
    "classes/later.yml": "pillars: {printed: {{ ('x' ~ pillar.sops) | json }} }",
    "nodes/db.yml": `classes: [vault, later]
pillars:
  pgp: ${block}
  copy: $<sops>
  url: db://$<pgp>@h
  carried: !unsafe ${block}`,
    "play.yml": `
- hosts: db
  gather_facts: false
  tasks:
    - debug:
        msg: "{{ [sops, pgp, copy, url, printed, port + 1, carried[:10]] | join(' ') }}"
`,
  });
  const env = { PATH: process.env.PATH, SOPS_AGE_KEY_FILE: age.keyFile };
  const args = ["--connection=local", join(root, "play.yml")];
  const { stdout, stderr } = ansible("ansible-playbook", root, args, { ...env, PILLARCLASS_GPG_KEYDIR: pgp.keydir });
  expect(stdout, stderr).toContain(`${word} ${word} ${word} db://${word}@h x${word} 5433 -----BEGIN`);
  const refused = { status: 1, stdout: "", stderr: expect.stringMatching(/error\[decrypt\].*nodes\/db.yml:3/s) };
  expect(start(SCRIPT, ["--list"], root, env)).toEqual(refused);
});
