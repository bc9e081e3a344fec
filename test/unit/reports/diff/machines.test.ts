import { applyPatch } from "diff";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { diffMarkdown } from "../../../../src/hosts/cli/formats/diff-markdown.js";
import { outlineOf } from "../../../../src/hosts/cli/formats/diff-outline.js";
import { diffText } from "../../../../src/hosts/cli/formats/diff-text.js";
import { openTree } from "../../../../src/index.js";
import { diffSides } from "../../../../src/reports/diff/diff.js";
import { diffNodes } from "../../../../src/reports/diff/diff-nodes.js";
import { unifiedDiff } from "../../../../src/reports/diff/file-diff.js";
import { findSides } from "../../../../src/reports/diff/sides.js";
import { openWorkspace } from "../../../../src/workspace/workspace.js";
import { seeded } from "../../../support/seeded.js";
import { makeTree, plainTree } from "../../../support/trees.js";

const STATES = `
/etc/app.conf:
  file.managed:
    - source: salt://app.conf
    - template: jinja
    - mode: '0644'
    - context: {idle: {{ pillar.app.idle }} }
app:
  service.running:
    - watch:
      - file: /etc/app.conf
notify:
  cmd.run:
    - name: mail ops
    - onchanges:
      - service: app
bystander:
  test.nop:
    - require:
      - file: /etc/app.conf
`;

const pillars = (more = "") =>
  `states: [app]\npillars: {app: {port: 80, idle: 1, word: !secret tr0ub4dor, password: hunter2x${more}}}`;
const SITE = {
  "pillarclass.yml": "file_roots: {base: [salt]}",
  "classes/app.yml": pillars(),
  "nodes/web1.yml": "classes: [app]",
  "nodes/web2.yml": "classes: [app]",
  "nodes/idle.yml": "",
  "salt/app.sls": STATES,
  "salt/app.conf": "# {{ grains.id }}\nlisten {{ pillar.app.port }}\nlogin app/{{ pillar.app.word }}\n",
};

const edited = (path, from, to) => ({ [path]: SITE[path].replace(from, to) });
const PORT = edited("classes/app.yml", "80", "8080");
const PLAIN = new Proxy({}, { get: () => String });

function diff(edits, options = {}, start = {}) {
  return openTree(makeTree({ ...SITE, ...start, ...edits })).diff(makeTree({ ...SITE, ...start }), undefined, options);
}

function outline(edits, start = {}) {
  const roots = [{}, edits].map((more) => makeTree({ ...SITE, ...start, ...more }));
  const sides = findSides({}, ...roots).map((side, index) => ({ ...side, name: ["old", "new"][index] }));
  return outlineOf(diffSides(openWorkspace({ root: roots[1] }), sides, { hide: "secrets" }), false);
}

const setOff = ({ machines }) => machines.triggered.map(({ state }) => state.id);
const listed = ({ nodes }) => Object.fromEntries(Object.entries(nodes).filter(([, ids]) => ids.length > 0));

test("one edit reaches a file, a restart and what follows from that, with alike minions in one group", () => {
  expect(diffText(outline(PORT), PLAIN, PLAIN)).toBe(`app:port changes on 2 nodes: web1, web2
  - 80
  + 8080

On the machines:

/etc/app.conf changes on 2 nodes: web1, web2
  @@ -1,3 +1,3 @@
   # web1
  -listen 80
  +listen 8080
   login app/(hidden)

service.running app is set off on 2 nodes: web1, web2
    watch: file.managed /etc/app.conf

cmd.run notify (mail ops) is set off on 2 nodes: web1, web2
    onchanges: service.running app

note: to see what is hidden, add --hide none
From old to new: 2 nodes changed, 1 unchanged.
`);
  expect(diffMarkdown(outline(PORT))).toMatch(
    /#### On the machines\n\n- `\/etc\/app.conf` changes on 2 nodes.*\n {2}\+listen 8080\n.*`service.running app` is set off/s,
  );
});

describe("a change to a state file", () => {
  const change = (from, to) => diff(edited("salt/app.sls", from, to));

  test("brings a state, and does not shift the others", () => {
    const difference = change("\n/etc", "vim: pkg.installed\n/etc");
    expect(difference.machines).toMatchObject({
      states: [{ kind: "added", state: { id: "vim", function: "pkg.installed" }, nodes: ["web1", "web2"] }],
      files: [],
      triggered: [],
    });
    expect(difference).toMatchObject({ changes: [], nodes: { changed: ["web1", "web2"] }, unchanged: 1 });
  });

  test.each([
    ["0644", "0600", [{ path: ["mode"], before: "0644", after: "0600" }], ["app", "notify"]],
    ["mail ops", "mail dev", [{ path: ["name"], before: "mail ops", after: "mail dev" }], []],
    ["service.running", "service.dead", [{ path: ["fun"], before: "running", after: "dead" }], ["notify"]],
    ["    - mode", "    - order: 1\n    - mode", [{ path: ["order"], kind: "added" }], []],
    [/bystander.*/s, "", [{ kind: "removed", state: { id: "bystander" } }], []],
  ])("from %s to %j", (from, to, states, triggered) => {
    const difference = change(from, to);
    expect(difference.machines.states).toMatchObject(states);
    expect(setOff(difference)).toEqual(triggered);
  });

  test("that only renames a state, or moves it to another file, sets nothing off", () => {
    expect(
      setOff(change("/etc/app.conf:\n  file.managed:", "conf:\n  file.managed:\n    - name: /etc/app.conf")),
    ).toEqual([]);
    expect(listed(diff({ "salt/app.sls": "include: [inner]", "salt/inner.sls": STATES }))).toEqual({});
  });

  test("that breaks the highstate fails the nodes that have it, and one that mends it is told", () => {
    const broken = edited("salt/app.sls", "- service: app", "- service: ap");
    expect(diff(broken)).toMatchObject({
      nodes: { broken: ["web1", "web2"] },
      findings: [{ code: "requisite-not-found" }],
    });
    expect(listed(diff({ "salt/app.sls": STATES }, {}, broken))).toEqual({ mended: ["web1", "web2"] });
    expect(listed(diff(PORT, {}, broken))).toEqual({ notCompared: ["web1", "web2"] });
    expect(listed(diff({ "salt/other.sls": "" }, {}, broken))).toEqual({});
  });

  test("is left out under --ignore highstate", () => {
    expect(listed(diff(edited("salt/app.sls", "0644", "0600"), { ignore: ["highstate"] }))).toEqual({});
  });
});

test("a variable that the file does not print changes an argument, and restarts nothing", () => {
  const difference = diff(edited("classes/app.yml", "idle: 1", "idle: 2"));
  expect(difference.machines).toMatchObject({ states: [{ path: ["context", "idle"] }], files: [], triggered: [] });
});

test("the order of a map's keys is no change to the pillar, and is one to a file that loops over it", () => {
  const start = { "salt/app.conf": "{{ pillar.app | list }}" };
  const difference = diff(edited("classes/app.yml", "port: 80, idle: 1", "idle: 1, port: 80"), {}, start);
  expect([difference.changes, setOff(difference)]).toEqual([[], ["app", "notify"]]);
});

test.each([
  ["a binary", new Uint8Array([0, 255, 1]), new Uint8Array([0, 255, 2]), null],
  ["a line ending", "a\n", "a\r\n", ["@@ -1,1 +1,1 @@", "-a", "+a\r"]],
])("%s that is served as it is changes too", (_, before, after, lines) => {
  const start = { ...edited("salt/app.sls", "    - template: jinja\n", ""), "salt/app.conf": before };
  expect(diff({ "salt/app.conf": after }, {}, start).machines.files).toMatchObject([{ kind: "changed", lines }]);
});

test("states that need an answer are not compared, and still show what is known", () => {
  const start = edited("salt/app.conf", "grains.id", "salt['network.get_hostname']()");
  expect(diff(PORT, {}, start)).toMatchObject({
    nodes: { notCompared: ["web1", "web2"] },
    machines: { files: [{ kind: "changed" }] },
  });
  expect(listed(diff({ "salt/other.sls": "" }, {}, start))).toEqual({});
  expect(listed(diff({ "classes/app.yml": `# A comment.\n${pillars()}` }, {}, start))).toEqual({});
});

describe("a secret", () => {
  test.each([
    "{{ pillar.app.word }}",
    "x {{ pillar.app.password | upper }}",
    "{{ pillar.app.password | base64_encode }}",
    "{{ pillar.app | json }}",
  ])("stays hidden in the file %j, which is still shown to change", (text) => {
    const edits = edited("classes/app.yml", /tr0ub4dor, password: hunter2x/, "tr0ub4dos, password: hunter2y");
    const difference = diff(edits, {}, { "salt/app.conf": text });
    expect(difference.machines.files).toMatchObject([{ hidden: true }]);
    expect(setOff(difference)).toContain("app");
    expect(JSON.stringify(difference)).not.toMatch(/tr0ub4do|hunter2|aHVudGVy/i);
    expect(JSON.stringify(diff(edits, { hide: "none" }, { "salt/app.conf": text }).machines)).toMatch(
      /tr0ub4do|hunter2|aHVudGVy/i,
    );
  });

  test("stays hidden in a state's ID, name and arguments, and where a static file holds it", () => {
    const states =
      "login {{ pillar.app.password }}:\n  cmd.run:\n    - env: {A: {{ pillar.app.word }} }\nann:\n  user.present:\n    - password: l1teral-pw";
    const difference = diff({ "salt/app.sls": STATES + states, "salt/app.conf": "[db]\npassword = st4tic-pw\n" });
    expect(difference.machines.states).toHaveLength(2);
    expect(JSON.stringify(difference)).not.toMatch(/tr0ub4do|hunter2|l1teral|st4tic/);
  });

  test("that stays encrypted still shows in the file that it is written to", () => {
    const sealed = (text) => JSON.stringify(`-----BEGIN PGP MESSAGE-----\n\n${text}\n-----END PGP MESSAGE-----\n`);
    const [start, edits] = ["AAAA", "BBBB"].map((text) => edited("classes/app.yml", "!secret tr0ub4dor", sealed(text)));
    expect(setOff(diff(edits, {}, start))).toContain("app");
    expect(listed(diff(edits, {}, start))).toEqual({ changed: ["web1", "web2"] });
    const beside = { "classes/app.yml": start["classes/app.yml"].replace("80", "81") };
    expect(listed(diff(beside, {}, start))).toEqual({ changed: ["web1", "web2"] });
  });

  test("that a node newly gets opens the report", () => {
    const text = diffText(
      outline({ "nodes/idle.yml": "classes: [app]", "nodes/new.yml": "classes: [app]" }),
      PLAIN,
      PLAIN,
    );
    expect(text).toMatch(
      /^2 nodes newly get a secret:\n {2}app:password \(classes\/app.yml:2\): idle, new\n {2}app:word /,
    );
  });

  test("is not new where it is changed, marked or moved, and is where the node switches to another", () => {
    const keys = (edits, start) => diff(edits, {}, start).secrets.map(({ key, nodes }) => `${key} ${nodes}`);
    expect(keys(edited("classes/app.yml", "hunter2x", "hunter2y"))).toEqual([]);
    expect(keys(edited("classes/app.yml", "port: 80", "port: !secret 80"))).toEqual([]);
    expect(keys({ "classes/app.yml": "classes: [inner]", "classes/inner.yml": pillars() })).toEqual([]);
    const start = { "classes/root.yml": "pillars: {app: {password: r00t-of-all}}" };
    expect(keys({ "nodes/web2.yml": "classes: [app, root]" }, start)).toEqual(["app:password web2"]);
  });
});

test("a plain pillar's states are compared too", () => {
  const files = {
    "pillarclass.yml": "pillar_roots: {base: [pillar]}\nfile_roots: {base: [salt]}",
    "pillar/top.sls": "base: {'*': [motd]}",
    "salt/top.sls": "base: {'web*': [motd]}",
    "salt/motd.sls": "/etc/motd:\n  file.managed:\n    - contents: {{ pillar.motd }}",
  };
  const [before, after] = ["Hello", "Bye"].map((motd) => plainTree({ ...files, "pillar/motd.sls": `motd: ${motd}` }));
  expect(openTree(after).diff(before, undefined, { ids: ["web1", "db1"] }).machines).toEqual({
    states: [],
    files: [
      {
        path: "/etc/motd",
        kind: "changed",
        lines: ["@@ -1,1 +1,1 @@", "-Hello", "+Bye"],
        hidden: false,
        nodes: ["web1"],
      },
    ],
    triggered: [],
  });
});

test("a selection counts a node that passes it on either side", () => {
  const edits = { ...PORT, "nodes/web2.yml": "" };
  expect(diff(edits, { select: { classes: ["app"] } })).toMatchObject({
    nodes: { changed: ["web1", "web2"] },
    unchanged: 0,
  });
  expect(diff(edits, { select: { glob: "*1" } })).toMatchObject({ nodes: { changed: ["web1"] }, unchanged: 0 });
  expect(() => diff(edits, { select: { classes: ["apq"] } })).toThrow(/no node passes/);
});

test("two nodes are compared with their states", () => {
  const workspace = openWorkspace({
    root: makeTree({ ...SITE, "nodes/web2.yml": "classes: [app]\npillars: {app: {port: 81}}" }),
  });
  const text = (other) =>
    diffText(outlineOf(diffNodes(workspace, "web1", other, { hide: "secrets" }), true), PLAIN, PLAIN);
  expect(text("web2")).toMatch(
    /^app:port changes\n {2}- 80\n {2}\+ 81\n.*\+listen 81\n.*From web1 to web2: 2 differences\.\n$/s,
  );
  expect(text("web1")).toBe("From web1 to web1: 0 differences.\n");
  expect(() => text("web3")).toThrow(/node-not-found/);
});

test("a file's diff, applied to its old text, gives the new", () => {
  const text = fc
    .array(fc.constantFrom("a\n", "b\n", "c\n", "\n", "d"), { maxLength: 20 })
    .map((lines) => lines.join(""));
  const law = (before, after) => {
    const [old, now] = [before, after].map((real) => ({ real, shown: real.split("\n") }));
    expect(applyPatch(before, `--- a\n+++ b\n${unifiedDiff(old, now).join("\n")}\n`)).toBe(after);
  };
  fc.assert(fc.property(text, text, law), seeded(300));
});
