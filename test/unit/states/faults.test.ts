import { expect, test } from "vitest";
import { brief, checked, compiled, faultsOf, shown, site } from "./support.js";

test.each([
  ["a: {pkg.installed: }", "error invalid-state app.sls:1", 'write "pkg.installed: []"'],
  ["a:\n  pkg.installed: []\n  require: [b]", "error invalid-state app.sls:3", '"- require:"'],
  ["a:\n  pkg.installed:\n    - refresh true", "error invalid-state app.sls:3", 'needs ": "'],
  ["a:\n  file.managed: []\n  file.absent: []", "error invalid-state app.sls:3 app.sls:2", "its own ID"],
  ["80: test.nop", "error invalid-state app.sls:1", "quote it"],
  ["include:\na: test.nop", "error invalid-state app.sls:1", "write []"],
  ["include:\n  - ap", "error state-not-found app.sls:2", 'did you mean "app"'],
  ["include:\n  - dev: x", "error environment-not-found app.sls:2", "file_roots"],
  ["nginx: test.nop\nextend:\n  ngnix: {test: []}", "error invalid-state app.sls:3", 'did you mean "nginx"'],
  [
    "nginx: test.nop\nb:\n  test.nop:\n    - require:\n      - test: ngnix",
    "error requisite-not-found app.sls:5",
    '"nginx"',
  ],
  [
    "a: test.nop\nb:\n  test.nop:\n    - require:\n      - pkg: a",
    "error requisite-not-found app.sls:5",
    'calls "test"',
  ],
  [
    "a: test.nop\nb:\n  test.nop:\n    - watch_in:\n      - test: 'a*'",
    "error requisite-not-found app.sls:5",
    "no glob",
  ],
  ["b:\n  test.nop:\n    - require_in:\n      - gone", "warning requisite-not-found app.sls:4", "an ID"],
  [
    "a: test.nop\nb:\n  test.nop:\n    - listen:\n      - test: '*'",
    "error requisite-not-found app.sls:5",
    "neither a glob",
  ],
  ["a: pkg.instaled", "warning unknown-function app.sls:1", '"pkg.installed"'],
  ["a: servcie.running", "warning unknown-function app.sls:1", '"service.running"'],
  ["/a:\n  file.managed:\n    - source: salt://ap.sls", "error source-not-found app.sls:3", '"app.sls"'],
  ["/a:\n  file.recurse:\n    - source: salt://app.sls\n    - mode: 644", "error invalid-state app.sls:4", "file_mode"],
  [
    "/a:\n  file.managed:\n    - source: salt://app.sls\n    - contents: x",
    "error invalid-state app.sls:4",
    "only one",
  ],
  [
    "/a:\n  file.managed:\n    - contents: x\n    - template: jinja2",
    "error invalid-state app.sls:4",
    "template: jinja",
  ],
  [
    "/a:\n  file.managed:\n    - contents_pillar: db:prot",
    "error pillar-key-not-found app.sls:3 nodes/n.yml:2",
    '"db:port"',
  ],
  ["{% set db = pillar.db %}\na: {{ db.prot }}", "error pillar-key-not-found app.sls:2 nodes/n.yml:2", '"db:port"'],
])("%j is a fault at its line", (text, fault, help) => {
  const { diagnostics } = compiled({ "salt/app.sls": text }, "{db: {port: 1}}");
  expect(diagnostics.map(brief)).toEqual([fault]);
  expect(diagnostics[0].help).toContain(help);
});

test.each([
  "a: gem.installed",
  "a: pkg.something_new",
  "a:\n  cmd.script:\n    - source: https://example.com/a.sh",
  "a:\n  test.nop:\n    - require:\n      - sls: none.*",
])("%j is no fault", (text) => {
  expect(faultsOf({ "salt/app.sls": text })).toEqual([]);
});

test("a script that a state fetches must exist", () => {
  expect(faultsOf({ "salt/app.sls": "salt://gone.sh: cmd.script" })).toEqual(["error source-not-found app.sls:1"]);
});

test("a site's own state module has the functions, and the mod_watch, that its source has", () => {
  const { diagnostics, chunks } = compiled({
    "salt/app.sls": "a: pkg.instaled\nb:\n  mine.set: [watch: [a]]\nc:\n  theirs.set: [watch: [a]]\n",
    "salt/_states/pkg.py": "def instaled(name): ...\n",
    "salt/_states/mine.py": "def mod_watch(name): ...\n",
  });
  expect(diagnostics).toEqual([]);
  expect(chunks.map(({ args }) => [...args.keys()])).toEqual([[], ["watch"], ["require"]]);
});

test("each cycle is one fault, with the line of each of its requisites", () => {
  const state = (id, needed) => `${id}:\n  test.nop: [require: [${needed}]]\n`;
  const text = state("waits", "b") + state("b", "a") + state("a", "b") + state("self", "self");
  expect(faultsOf({ "salt/app.sls": text })).toEqual([
    "error requisite-cycle app.sls:6 app.sls:4",
    "error requisite-cycle app.sls:8",
  ]);
});

test("the cycles that one requisite on an including SLS ties are one fault, which says why", () => {
  const files = {
    "salt/app.sls": "include: [service]\nconfig: test.nop\n",
    "salt/service.sls": ["a", "b", "c"].map((id) => `${id}:\n  test.nop: [require: [sls: app]]\n`).join(""),
  };
  expect(compiled(files).diagnostics).toMatchObject([
    { code: "requisite-cycle", help: expect.stringContaining("since Salt 3008") },
  ]);
});

test("a renamed key is shown at its own line, and not at the first value under it", () => {
  const files = {
    "nodes/n.yml": "states: [app]\npillars:\n  shops:\n    db:\n      port: 1\n",
    "salt/app.sls": "a: {test.nop: [k: {{ pillar['shop'] }}]}",
  };
  expect(faultsOf(files)).toEqual(["error pillar-key-not-found app.sls:1 nodes/n.yml:3"]);
});

test("a list that is read as a map is named as the cause", () => {
  const files = { "salt/app.sls": "{% for k, v in pillar.jobs.items() %}{% endfor %}" };
  const { diagnostics } = compiled(files, "{jobs: [a]}");
  expect(diagnostics.map(brief)).toEqual(["error pillar-key-not-found app.sls:1 nodes/n.yml:2"]);
  expect(diagnostics[0].help).toBe('"jobs" is a list, where a map is expected');
});

test("a broken file causes no fault in the files that need its states", () => {
  const files = { "salt/app.sls": "include: [b]\na:\n  test.nop: [require: [in-b]]\n", "salt/b.sls": "in-b: {{ x }}" };
  expect(faultsOf(files)).toEqual(["error template b.sls:1"]);
});

test("a fault fails only the views that Salt would fail too", () => {
  const fails = (text) =>
    [{}, { low: true }, { file: "/a" }].map((view) => shown(view, { "salt/app.sls": text }).value === undefined);
  const good = "/a: {file.managed: [contents: x]}\n";
  expect(fails(`${good}/b: {file.managed: [source: salt://gone]}`)).toEqual([false, false, false]);
  expect(fails("/a: {file.managed: [source: salt://gone]}")).toEqual([false, false, true]);
  expect(fails(`${good}b: {test.nop: [require: [gone]]}`)).toEqual([false, true, true]);
  expect(fails(`${good}include: [gone]`)).toEqual([true, true, true]);
});

test("rules can lower a missing state for a report, and never for what is printed as the highstate", () => {
  const files = { "pillarclass.yml": "file_roots: {base: [salt]}\nrules: {state-not-found: off}\n", "salt/b.sls": "" };
  expect(faultsOf(files)).toEqual([]);
  expect(shown({}, files).diagnostics.map(brief)).toEqual(["error state-not-found nodes/n.yml:1"]);
});

test("a file that is given under two names is one fault, however many IDs it has", () => {
  const files = { "salt/app.sls": "include: [a.b, a/b]", "salt/a/b.sls": "x: test.nop\ny: test.nop" };
  expect(compiled(files).diagnostics.map(({ message }) => message)).toEqual([
    expect.stringContaining('"a.b" and as "a/b"'),
  ]);
});

test("a state that is named after a secret still shows which key or source is missing", () => {
  const text = `/etc/api_token:
  file.managed:
    - contents_pillar: api:token
/etc/private_key:
  file.managed:
    - source: salt://keys/site.pem
`;
  expect(checked(site({ "salt/app.sls": text })).map(({ message }) => message)).toEqual([
    'the pillar has no key "api:token"',
    'the source "salt://keys/site.pem" is not in the file roots',
  ]);
});
