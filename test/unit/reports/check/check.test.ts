import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openTree } from "../../../../src/index.js";
import { makeTree, tempFolder, writeFiles } from "../../../support/trees.js";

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
      "error yaml-syntax nodes/n.yml:3 n",
      "note salt-function nodes/n.yml:2 n",
    ]);
  });

  test("fails a strict run, until it has an answer", () => {
    const tree = openTree(makeTree({ "nodes/n.yml": call }), { strict: true });
    expect(tree.check()).toMatchObject({ ok: false, partlyChecked: ["n"] });
    expect(tree.check({ answers: { "mine.get": [{ returns: 1 }] } })).toMatchObject({ ok: true, partlyChecked: [] });
  });

  test("fails a strict run from a vendored class too", () => {
    const files = { "nodes/n.yml": "classes: [lib.a]", "classes/lib/a.yml": call };
    expect(findings({ ...files, "pillarclass.yml": "{vendored: [classes/lib], strict: true}" })).toEqual([
      "error salt-function classes/lib/a.yml:2 n",
    ]);
  });
});

describe("stray files", () => {
  test.each(["nodes/db.sls", "nodes/db.YML", "nodes/db.yml.txt", "nodes/a/db.example.com", "classes/a/init.sls"])(
    "%s is one",
    (path) => expect(findings({ [path]: "pillars: {}" })).toEqual([`note stray-file ${path}:1`]),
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
  const files = { "nodes/db.sls": "", "classes/a.yml": "" };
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
    "classes/lib/sloppy.yml": "pilars: {}",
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

describe("--states", () => {
  const sls = ["one/ssh.sls", "one/nginx/init.sls", "one/a.b.sls", "two/app/web.sls", "by/dev/debug.sls"];
  const check = (node, folders = ["one", "two", "by/__env__"]) => {
    const top = tempFolder();
    writeFiles(top, Object.fromEntries(sls.map((path) => [path, ""])));
    return openTree(makeTree({ "nodes/n.yml": node })).check({ states: folders.map((name) => join(top, name)) });
  };

  test.each([
    "states: [ssh, nginx, nginx.init, app.web, app/web, 'app.*']",
    "states: [gone, '~gone']",
    "{environment: dev, states: [debug]}",
  ])("%j has its files", (node) => expect(check(node).findings).toEqual([]));

  test.each([
    ["ngnix", 'did you mean "nginx"?'],
    ["a.b", "Salt cannot find a file or a folder that has a dot in its name"],
    ["debug", undefined],
    ["app", undefined],
  ])("%s has none", (state, help) => {
    const report = check(`states:\n  - ssh\n  - ${state}`);
    expect(brief(report)).toEqual(["warning state-not-found nodes/n.yml:3 n"]);
    expect(report.findings[0].help).toBe(help);
  });

  test("a folder that is not there is an error", () => {
    expect(() => check("", ["absent"])).toThrow(/tree-not-found/);
  });

  test("the states of a class that Salt's own pillar chooses are checked too", () => {
    const root = makeTree({ "nodes/n.yml": "classes: [{{ pillar.role }}]", "classes/web.yml": "states: [nginx]" });
    const report = openTree(root).check({ pillar: { role: "web" }, states: [tempFolder()] });
    expect(brief(report)).toEqual(["warning state-not-found classes/web.yml:1 n"]);
  });
});

test("named minions are checked, and one that gets nothing is reported", () => {
  const files = { "pillarclass.yml": "node_patterns: {'web*': [a]}", "classes/a.yml": "pillars: {x: '${y}'}" };
  const report = openTree(makeTree(files)).check({ ids: ["web1", "db1"] });
  expect(brief(report)).toEqual(["warning node-not-found db1", "warning unresolved-reference classes/a.yml:1 web1"]);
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
