import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { PROJECT } from "../../support/python.js";
import { makeTree, run } from "../../support/trees.js";
import { fleet, repository } from "./support.js";

/** Each finding as `severity code file:line nodes`. */
function findings(files, options = {}) {
  return openTree(makeTree(files))
    .check(options)
    .findings.map(({ severity, code, positions: [at], nodes }) =>
      `${severity} ${code} ${at.file}:${at.line} ${nodes}`.trim(),
    );
}

const UNUSED = "note unused-class classes/b.yml:1";

test("the example fleet has nothing to report", () => {
  expect(run(PROJECT, ["check"])).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^Checked .*: no faults\.\n$/),
  });
});

test("a fault is reported once, with its nodes, and fails the run", () => {
  const files = fleet("{a: '${no:such}'}", { "nodes/three.yml": "" });
  expect(findings(files)).toEqual(["error unresolved-reference classes/a.yml:1 one,two"]);
  expect(run(makeTree(files), ["check"])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining("on 2 nodes: one, two"),
  });
});

test("a cycle is one fault, wherever nodes enter it", () => {
  const files = fleet("{p: '${q}', q: '${p}'}", {
    "classes/b.yml": "pillars: {q: 1}",
    "nodes/two.yml": "classes: [b, a]",
  });
  expect(findings(files)).toEqual(["error reference-cycle classes/a.yml:1 one,two"]);
});

test("broken settings and folders are findings too", () => {
  const report = JSON.parse(run(makeTree({ "pillarclass.yml": "lists: 3" }), ["check", "-o", "json"]).stdout);
  expect(report).toMatchObject({ ok: false, findings: [{ code: "invalid-config" }] });
  const root = makeTree(fleet("{}"));
  symlinkSync("nowhere", join(root, "classes/lib"));
  expect(openTree(root).check().findings).toMatchObject([{ code: "unreadable-file" }]);
});

describe("a class that no node reaches", () => {
  test.each([
    ["a: b: c", "error yaml-syntax classes/b.yml:1"],
    ["\nclasses: a", "error invalid-document classes/b.yml:2"],
    ["pilars: {a: 1}", "error unknown-key classes/b.yml:1"],
    ["classes: [a, .a, nothing]", "error class-not-found classes/b.yml:1"],
    ["classes: [b]", "warning class-cycle classes/b.yml:1"],
    ["schema: {type: nonsense}", "error invalid-schema classes/b.yml:1"],
    ["pillars: {{ grains.os }}\n{% if %}", "error template classes/b.yml:2"],
    ["states: a\npillars:\n  a: {{ grains.os }}", "error invalid-document classes/b.yml:1"],
    ["pillars:\n  a: {{ 1 / 0 }}", "error template classes/b.yml:2"],
    ["pillars:\n  a: {{ grains.os }}\n  b: c: d", "error yaml-syntax classes/b.yml:3"],
  ])("%j has a fault", (text, fault) => {
    expect(findings(fleet("{}", { "classes/b.yml": text }))).toEqual([fault, UNUSED]);
  });

  test.each([
    "pillars: {a: '${from:the:node}'}",
    "classes: ['os.${os}', !optional 'none.*', '*']",
    "classes:\n  - os.{{ grains.os }}\n  - {{ grains.role }}",
    "pillars:\n  a: {{ grains['ipv4'][0] }}",
    "pillars:\n  a: {{ minion_id.split('-')[1].upper() }}",
    "pillars:\n  a: {{ salt['mine.get']('*', 'x').items() }}",
    "schema: {required: [port]}",
    "schema:\n  maxProperties: {{ grains.num_cpus }}",
    "pillars:\n  {{ grains.get('settings') }}",
  ])("%j raises no false alarm", (text) => {
    expect(findings(fleet("{}", { "classes/b.yml": text }))).toEqual([UNUSED]);
  });

  test("two files for its name are ambiguous, and each is checked", () => {
    expect(findings(fleet("{}", { "classes/b.yml": "", "classes/b/init.yml": "[" }))).toEqual([
      "error ambiguous-class classes/b.yml:1",
      "error yaml-syntax classes/b/init.yml:1",
      UNUSED,
    ]);
  });

  test("it follows the dialect and the rules", () => {
    const files = { "classes/b.yml": "classes: [nothing]", "nodes/n.yml": "" };
    expect(findings({ ...files, "reclass-config.yml": "" })).toEqual(["error class-not-found classes/b.yml:1", UNUSED]);
    const ignoring = "ignore_class_notfound: true\nignore_class_notfound_warning: false";
    expect(findings({ ...files, "reclass-config.yml": ignoring })).toEqual([UNUSED]);
    expect(findings({ ...files, "pillarclass.yml": "rules: {class-not-found: off}" })).toEqual([UNUSED]);
  });

  test.each([
    ["other grains", { "classes/a.yml": "classes:\n{% if grains.os == 'x' %}\n  - b\n{% endif %}" }, []],
    ["a pattern", { "pillarclass.yml": "node_patterns: {'db*': [b]}" }, []],
    ["a broken file", { "classes/a.yml": "classes: [b]\nx: y: z" }, ["error yaml-syntax classes/a.yml:2 one,two"]],
  ])("it is not called unused where %s may bring it in", (_, files, expected) => {
    expect(findings(fleet("{}", { "classes/b.yml": "classes: [c]", "classes/c.yml": "", ...files }))).toEqual(expected);
  });

  test("a file that a template imports is not taken for one", () => {
    const files = { "classes/a.yml": "{% import_yaml 'b.yml' as b %}\npillars: {{ b }}", "classes/b.yml": "port: 1" };
    expect(findings(fleet("{}", files))).toEqual([]);
  });
});

test("a pattern's missing class is reported though no node file matches", () => {
  expect(findings({ "pillarclass.yml": "node_patterns: {'db*': [b, !optional c]}", "nodes/web.yml": "" })).toEqual([
    "error class-not-found pillarclass.yml:1",
  ]);
});

describe("notes", () => {
  const over = (pillars: string) =>
    fleet("{map: {a: 1}, list: [x, y], text: t}", {
      "classes/a.yml": "pillars: {map: {a: 1}, list: [x, z], text: t}",
      "classes/b.yml": `\npillars: ${pillars}`,
      "nodes/one.yml": "classes: [a, b]",
      "nodes/two.yml": "classes: [a, b]",
    });

  test.each([
    ["{map: 1}", "type-changed"],
    ["{list: {a: 1}}", "type-changed"],
    ["{map: null}", "type-changed"],
    ["{list: [z]}", "repeat-dropped"],
  ])("%s earns %s, which fails no run", (pillars, code) => {
    expect(findings(over(pillars))).toEqual([`note ${code} classes/b.yml:2 one,two`]);
    expect(run(makeTree(over(pillars)), ["check", "--strict"]).status).toBe(0);
  });

  test.each(["{map: !replace 1}", "{list: !append [z]}", "{list: [!remove z]}", "{text: [a]}"])(
    "%s earns none",
    (pillars) => {
      expect(findings(over(pillars))).toEqual([]);
    },
  );

  test("unused classes are one block of text", () => {
    expect(run(makeTree({ "classes/a.yml": "", "classes/b.yml": "", "nodes/n.yml": "" }), ["check"]).stdout).toContain(
      "no node includes these 2 classes\n  --> classes/a.yml:1:1\n  --> classes/b.yml:1:1\n",
    );
  });
});

test("a call of Salt fails the run unless that is allowed, and the summary says so either way", () => {
  const files = fleet("\n  a: {{ salt['mine.get']('*') }}");
  expect(findings(files)).toEqual(["error salt-function classes/a.yml:2 one,two"]);
  expect(run(makeTree(files), ["check"])).toMatchObject({
    status: 1,
    stdout: expect.stringMatching(/--allow-unknown.*2 only in part/s),
  });
  expect(run(makeTree(files), ["check", "--allow-unknown"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("2 only in part"),
  });
  expect(findings(files, { salt: () => 1 })).toEqual([]);
  const failing = () => {
    throw new Error("no");
  };
  expect(findings(files, { salt: failing })).toEqual(["error salt-function classes/a.yml:2 one,two"]);
});

test("annotations name files from the top of the checkout, and a name cannot start a command", () => {
  const top = repository({ "a,b/classes/.keep": "", "a,b/nodes/web.yml": 'classes: ["100%\\n::error::x"]' });
  const [annotation, summary] = run(join(top, "a,b/nodes"), ["check", "-o", "github"]).stdout.split("\n");
  expect(annotation).toBe(
    '::error file=a%2Cb/nodes/web.yml,line=1,col=11,title=class-not-found::there is no class "100%25\\n::error::x"%0Ahelp: if it may be missing, put !optional before it%0Aon 1 node: web',
  );
  expect(summary).toBe("Checked 1 node and 0 classes: 1 error.");
});
