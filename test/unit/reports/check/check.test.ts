import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openTree } from "../../../../src/index.js";
import { makeTree, plainTree, tempFolder, writeFiles } from "../../../support/trees.js";

/** Each finding as `severity code file:line nodes`. */
function brief({ findings }) {
  return findings.map(({ severity, code, positions: [at], nodes }) =>
    [severity, code, at && `${at.file}:${at.line}`, nodes.join()].filter(Boolean).join(" "),
  );
}

const findings = (files, options = {}) => brief(openTree(makeTree(files)).check(options));

describe("a Salt call with no answer", () => {
  const call = "pillars:\n  peer: {{ salt['mine.get']('db1', 'address') }}\n";

  test("does not hide the faults below it", () => {
    expect(findings({ "nodes/n.yml": `${call}  host: a: b` })).toEqual([
      "error salt-function nodes/n.yml:2 n",
      "error yaml-syntax nodes/n.yml:3 n",
    ]);
  });

  test("fails the run, until it has an answer", () => {
    const tree = openTree(makeTree({ "nodes/n.yml": call }));
    expect(tree.check()).toMatchObject({ ok: false, partlyChecked: ["n"] });
    expect(tree.check({ answers: { "mine.get": [{ returns: 1 }] } })).toMatchObject({ ok: true, partlyChecked: [] });
  });

  test("fails the run from a vendored class too", () => {
    const files = { "nodes/n.yml": "classes: [lib.a]", "classes/lib/a.yml": call };
    expect(findings({ ...files, "pillarclass.yml": "vendored: [classes/lib]" })).toEqual([
      "error salt-function classes/lib/a.yml:2 n",
    ]);
  });
});

test.each([
  ["the option", {}, { allowUnknown: true }],
  ["the setting", { "pillarclass.yml": "{allow_unknown: true, strict: true}" }, {}],
])("%s accepts a node that is checked in part", (_, files, options) => {
  const tree = openTree(makeTree({ ...files, "nodes/n.yml": "pillars: {a: {{ salt['site.ask']() }} }" }));
  expect(tree.check(options)).toMatchObject({ ok: true, partlyChecked: ["n"], findings: [{ severity: "note" }] });
});

test("an encrypted value alone leaves a node checked in full, and an encrypted class does not", () => {
  const message = JSON.stringify("-----BEGIN PGP MESSAGE-----\n\nAAAA\n-----END PGP MESSAGE-----\n");
  const check = (node) => openTree(makeTree({ "nodes/n.yml": node })).check();
  expect(check(`pillars: {a: ${message}}`)).toMatchObject({ ok: true, partlyChecked: [] });
  expect(check(`classes: ['\${a}']\npillars: {a: ${message}}`)).toMatchObject({ ok: false, partlyChecked: ["n"] });
});

test.each([
  ["a tree of classes", makeTree, { "pillarclass.yml": "node_patterns: {'*': []}" }],
  ["a plain pillar", plainTree, { "top.sls": "base: {'*': [a]}", "a.sls": "a: 1" }],
])("a check of no node fails, in %s", (_, make, files) => {
  const tree = openTree(make(files));
  expect(tree.check()).toMatchObject({
    ok: false,
    findings: [{ code: "nothing-checked", help: expect.stringContaining("--ids") }],
  });
  expect(tree.check({ ids: ["web1"] }).ok).toBe(true);
});

test("with the ids, a node's file that no minion has is named, and the master's own is not", () => {
  const files = {
    "pillarclass.yml": "node_patterns: {'*': []}",
    "nodes/WEB01.yml": "",
    "nodes/gone.yml": "",
    "nodes/salt_master.yml": "",
  };
  const report = openTree(makeTree(files)).check({ ids: ["web01.example.com"] });
  expect(brief(report)).toEqual(["warning unused-node nodes/WEB01.yml:1", "warning unused-node nodes/gone.yml:1"]);
  expect(report.findings[0].help).toBe('did you mean "web01.example.com"?');
  expect(findings(files)).toEqual([]);
});

test.each([
  ["classes_dir: DEPLOYED/classes", { "classes/a.yml": "", "nodes/n.yml": "classes: [a]" }, "classes is not read"],
  ["pillar_roots: {base: [DEPLOYED]}", { "top.sls": "base: {'*': [a]}", "a.sls": "a: 1" }, "top.sls is not read"],
  [
    "file_roots: {base: [DEPLOYED/salt]}",
    { "classes/.keep": "", "nodes/n.yml": "", "salt/a.sls": "" },
    "salt is not read",
  ],
])("a checkout does not pass by the deployed copy that %j names", (setting, files, message) => {
  const deployed = plainTree(files);
  const settings = { "pillarclass.yml": setting.replace("DEPLOYED", deployed) };
  const report = openTree(plainTree({ ...files, ...settings })).check({ ids: ["n"] });
  expect(report).toMatchObject({ ok: false, findings: [{ message: expect.stringContaining(message) }] });
  writeFiles(deployed, settings);
  expect(openTree(deployed).check({ ids: ["n"] }).findings).toEqual([]);
});

describe("a selection", () => {
  const files = {
    "pillarclass.yml": "unique: [ip]",
    "classes/unused.yml": "[",
    "classes/db.yml": "pillars: {port: 5432}",
    "nodes/web1.yml": "pillars: {ip: 192.0.2.1}",
    "nodes/web2.yml": "pillars: {ip: 192.0.2.2}",
    "nodes/db1.yml": "classes: [db]\npillars: {ip: 192.0.2.2}",
    "nodes/broken.yml": "[",
  };

  test("reports what its nodes meet, a clash with another node included", () => {
    expect(findings(files, { select: { glob: "web1" } })).toEqual([]);
    expect(findings(files, { select: { glob: "web*" } })).toEqual(["error duplicate-value nodes/web2.yml:1 web2,db1"]);
  });

  test("keeps a node that is too broken to judge", () => {
    expect(findings(files, { select: { classes: ["db"] } })).toContain("error yaml-syntax nodes/broken.yml:1 broken");
  });

  test("fails where nothing passes it", () => {
    expect(findings(files, { select: { glob: "web*", classes: ["db"] } })).toContain("warning nothing-checked");
  });
});

describe("stray files", () => {
  const findings = (files) => brief(openTree(makeTree({ "nodes/n.yml": "", ...files })).check());

  test.each(["nodes/db.sls", "nodes/db.YML", "nodes/db.yml.txt", "nodes/a/db.example.com", "classes/a/init.sls"])(
    "%s is one",
    (path) => expect(findings({ [path]: "pillars: {}" })).toEqual([`warning stray-file ${path}:1`]),
  );

  test.each(["nodes/README.md", "nodes/db.yml.disabled", "nodes/db.yml~", "classes/motd.j2"])("%s is not", (path) =>
    expect(findings({ [path]: "pillars: {}" })).toEqual([]),
  );

  test("nor is a file that a template imports by a computed name", () => {
    const node = "{% import_yaml 'classes/' ~ minion_id ~ '.sls' as data %}\npillars: {{ data }}";
    expect(findings({ "nodes/n.yml": node, "classes/n.sls": "a: 1" })).toEqual([]);
  });
});

test("rules raise or silence the notes on files that no node reads", () => {
  const files = { "nodes/db.sls": "", "classes/a.yml": "", "nodes/n.yml": "" };
  const under = (rules) => openTree(makeTree({ ...files, "pillarclass.yml": `rules: ${rules}` })).check();
  const raised = under("{stray-file: error, unused-class: warning}");
  expect(brief(raised)).toEqual(["error stray-file nodes/db.sls:1", "warning unused-class classes/a.yml:1"]);
  expect(raised.ok).toBe(false);
  expect(brief(under("{stray-file: off, unused-class: off}"))).toEqual([]);
});

test("a cycle is reported once, whether a node or only an unused class leads to it", () => {
  const files = { "classes/a.yml": "classes: [b]", "classes/b.yml": "classes: [a]", "classes/c.yml": "classes: [b]" };
  const cycles = (more) => findings({ ...files, ...more }).filter((line) => line.includes("class-cycle"));
  expect(cycles({})).toHaveLength(1);
  expect(cycles({ "nodes/n.yml": "classes: [a]" })).toEqual(["warning class-cycle classes/b.yml:1 n"]);
});

test("of a vendored folder, only what fails a node is reported", () => {
  const files = {
    "pillarclass.yml": "vendored: [classes/lib/]",
    "classes/lib/unused.yml": "[",
    "classes/lib/stray.sls": "",
    "classes/lib/sloppy.yml": "classes: [lib.sloppy]",
    "classes/lib/broken.yml": "[",
    "classes/library.yml": "",
    "nodes/a.yml": "classes: [lib.sloppy]",
    "nodes/b.yml": "classes: [lib.broken]",
  };
  expect(findings(files)).toEqual([
    "error yaml-syntax classes/lib/broken.yml:1 b",
    "note unused-class classes/library.yml:1",
  ]);
});

describe("states", () => {
  const site = {
    "pillarclass.yml": "file_roots: {base: [salt]}",
    "classes/app.yml": "states: [app]\npillars: {app: {port: 80}}",
    "nodes/a.yml": "classes: [app]",
    "nodes/b.yml": "classes: [app]",
    "salt/app.sls": "/etc/app:\n  file.managed:\n    - source: salt://app.conf\n    - template: jinja",
    "salt/app.conf": "{{ pillar.app.port }}",
  };

  test("a fault in a file's template is reported once, with its minions", () => {
    expect(findings(site)).toEqual([]);
    expect(findings({ ...site, "salt/app.conf": "\n{{ pillar.app.prot }}" })).toEqual([
      "error pillar-key-not-found salt/app.conf:2 a,b",
    ]);
  });

  test("a state with no file is blamed on the line that names it", () => {
    const [finding] = openTree(makeTree({ ...site, "nodes/b.yml": "states:\n  - apps" })).check().findings;
    expect(finding).toMatchObject({
      code: "state-not-found",
      positions: [{ file: "nodes/b.yml", line: 2 }],
      help: 'did you mean "app"?',
    });
  });

  test("a call with no answer leaves the minion checked in part", () => {
    const tree = openTree(makeTree({ ...site, "salt/app.conf": "{{ salt['network.ip_addrs']() }}" }));
    expect(tree.check()).toMatchObject({ ok: false, partlyChecked: ["a", "b"] });
    expect(tree.check({ allowUnknown: true }).ok).toBe(true);
  });

  test("the option replaces file_roots, and __env__ in it is each node's environment", () => {
    const top = tempFolder();
    writeFiles(top, { "by/base/other.sls": "", "by/dev/app.sls": "" });
    const files = { ...site, "nodes/b.yml": "classes: [app]\nenvironment: dev" };
    expect(findings(files, { states: [join(top, "by/__env__")] })).toEqual([
      expect.stringMatching(/state-not-found classes\/app.yml:1 a$/),
    ]);
    expect(() => findings(files, { states: [join(top, "absent")] })).toThrow(/tree-not-found/);
  });

  test("keys that nothing reads are listed only when asked for, and only where there are states", () => {
    const files = { ...site, "nodes/b.yml": "classes: [app]\npillars: {idle: 1}" };
    expect(findings(files)).toEqual([]);
    expect(findings(files, { unread: true })).toEqual(["note unread-key nodes/b.yml:2 b"]);
    expect(findings({ ...files, "pillarclass.yml": "" }, { unread: true })).toEqual(["error invalid-config"]);
  });

  test("a fault never shows a password that a state was built from", () => {
    const files = { ...site, "nodes/b.yml": "states: [bad]\npillars: {password: tr0ub4dor}" };
    const state = "one:\n  test.nop:\n    - require:\n      - cmd: login {{ pillar.password }}";
    const report = openTree(makeTree({ ...files, "salt/bad.sls": state })).check();
    expect(brief(report)).toEqual(["error requisite-not-found salt/bad.sls:4 b"]);
    expect(JSON.stringify(report)).not.toContain("tr0ub4dor");
  });
});

test("named minions are checked, and one that gets nothing is reported", () => {
  const files = { "pillarclass.yml": "node_patterns: {'web*': [a]}", "classes/a.yml": "pillars: {x: '${y}'}" };
  const report = openTree(makeTree(files)).check({ ids: ["web1", "db1"] });
  expect(brief(report)).toEqual(["error node-not-found db1", "error unresolved-reference classes/a.yml:1 web1"]);
  expect(report.nodes).toBe(1);
});

test("a password stays out of the findings, unless nothing is to be hidden", () => {
  const tree = openTree(makeTree({ "nodes/n.yml": "pillars:\n  password: tr0ub4dor: x" }));
  expect(JSON.stringify(tree.check())).not.toContain("tr0ub4dor");
  expect(JSON.stringify(tree.check({ hide: "none" }))).toContain("tr0ub4dor");
});

test("a key that both Salt's own pillar and the tree set is a note", () => {
  const files = {
    "pillarclass.yml": "host_pillar: plain",
    "plain/top.sls": "base: {'*': [a]}",
    "plain/a.sls": "port: 80\nown: 1",
    "nodes/n.yml": "pillars: {port: 443}",
  };
  expect(findings(files)).toEqual(["note pillar-overlap nodes/n.yml:1 n"]);
  expect(openTree(makeTree(files)).resolve("n", { merged: true }).pillars).toEqual({ port: 443, own: 1 });
});
