import { describe, expect, test } from "vitest";
import { SourceFile } from "../../../src/base/diagnostics/source.js";
import { fromPlain, toPlain } from "../../../src/base/values/plain.js";
import { Opaque } from "../../../src/base/values/value.js";
import { AnswerRecorder } from "../../../src/template/salt/answer-recorder.js";
import { Answers } from "../../../src/template/salt/answers.js";
import { SaltRefusal } from "../../../src/template/salt/caller.js";
import { positionOf } from "../../../src/yaml/places.js";
import { toYaml } from "../../../src/yaml/write.js";
import { plainTree, writeFiles } from "../../support/trees.js";
import { type SlsSetup, slsRenderer } from "./support.js";

const REPORT = { forReport: true };
const load = (files, mode = {}, setup: SlsSetup = {}) => slsRenderer(plainTree(files), setup)("a", mode);

describe("a file that is not what it seems", () => {
  const conflict = "x\n<<<<<<< HEAD\n{% set n = 3 %}\n=======\n{% set n = 2 %}\n>>>>>>> topic\n";
  const sops = "word: ENC[AES256_GCM,data:AA,iv:AA,tag:AA,type:str]\nsops:\n  version: 3.9.0\n";
  const ways = [
    "{% from 'f' import n %}",
    "{% import 'f' as f %}{{ f }}",
    "{% include 'f' %}",
    "{% import_text 'f' as f %}a: {{ f | json }}",
    "{% import_yaml 'f' as f %}a: {{ f | json }}",
    "{% extends 'f' %}",
  ];

  test.each(ways)("is refused by %s", (tag) => {
    expect(load({ "a.sls": tag, f: conflict }).faults).toEqual(["error merge-conflict f:2"]);
    expect(load({ "a.sls": tag, f: sops }).faults).toEqual(["error decrypt f:1"]);
    expect(load({ "a.sls": tag, f: "A=1\nsops_mac=ENC[AES256_GCM,data:AA]\n" }).faults).toEqual(["error decrypt f:2"]);
  });

  test("is refused as a template itself", () => {
    expect(load({ "a.sls": conflict }).faults).toEqual(["error merge-conflict a.sls:2"]);
  });

  test("is not one that only underlines a heading", () => {
    const files = { "a.sls": "{% import_text 'f' as f %}a: {{ f | json }}", f: "Welcome\n=======\n>>>>>>> go" };
    expect(load(files).plain()).toEqual({ a: files.f });
  });

  test("gives a report with no key the shape of a SOPS file", () => {
    expect(load({ "a.sls": sops }, REPORT).data).toEqual(new Map([["word", expect.any(Opaque)]]));
    const file = load({ "a.sls": "{% import_yaml 'f' as f %}a: {{ f.word }}\nb: {{ f | length }}", f: sops }, REPORT);
    expect([file.data.get("a"), file.data.get("b"), file.gaps]).toEqual([
      new Opaque("unknown"),
      1,
      ["error decrypt a.sls:1"],
    ]);
  });

  test("is not opened for a state, which the minion renders", () => {
    const { diagnostics } = load({ "a.sls": ways[4], f: sops }, REPORT, { style: "state" });
    expect(diagnostics[0].message).toContain("would get its ciphertext");
  });
});

describe("a printed value of several lines", () => {
  const withText = (body, text) => load({ "a.sls": `{% import_text 't' as t -%}\n${body}\n`, t: text });

  test.each([
    ["a: |\n  {{ t }}", "one\nb: two", "warning unindented-text a.sls:3", "indent(2)"],
    ["a:\n  - >-\n    x\n    y {{ t }}", "one\n# two", "warning unindented-text a.sls:5", "indent(4)"],
    ["a: {{ t }}", "one\nb: two", "warning unindented-text a.sls:2", "tojson"],
    ["a:\n  b: |\n    {{ t }}\n  c: 1", "one\ntwo\nthree", "error yaml-syntax a.sls:4", "indent(4)"],
  ])("falls out of %j", (body, text, fault, cure) => {
    const { faults, diagnostics } = withText(body, text);
    expect(faults).toEqual([fault]);
    expect(diagnostics[0].help).toContain(cure);
  });

  test.each([
    "a: |\n  {{ t | indent(2) }}",
    "a: |\n{{ t | indent(2, true) }}",
    "{{ t }}",
    "a:\n  {{ t | indent(2) }}",
    "a: {{ t | json }}",
    "a: |\n  text\n{{ t }}",
    "a:\n  - {{ ['x', 'y'] | join('\\n  - ') }}",
    "a: {{ {'k': t} | yaml(false) | indent(2, true) | replace('  k', '\\n  k') }}",
  ])("stays in %j", (body) => {
    expect(withText(body, "b: 1\nc: 2").faults).toEqual([]);
  });

  test("is not blamed for a fault above it", () => {
    expect(withText("x: y: z\na: |\n  {{ t }}", "one\nb: two").faults).toEqual(["error yaml-syntax a.sls:2"]);
  });
});

describe("an unknown value", () => {
  test.each([
    ["a: {{ u | first }}", false, false],
    ["{% import 'm' as m %}a: {{ 1 if u else 2 }}", false, false],
    ["{% if u %}{% import 'm' as m %}{% endif %}a: 1", false, false],
    ["{% if u %}\na: 1\n{% endif %}", false, true],
    ["x{{ u }}: 1", false, true],
    ["{% import_yaml 'd/' ~ u as d %}a: {{ d.v }}", true, false],
    ["{% include [u, 'm'] %}", true, true],
    ["{% if u %}{{ 1 / 0 }}{% import 'm' as m %}{% endif %}a: 1", false, true],
    ["{% if u %}{% macro f() %}{% include 'm' %}{% endmacro %}{% endif %}a: {{ f() }}", true, false],
    ["{% if u %}{% elif salt.pillar.file_exists('m') %}{% endif %}a: 1", true, false],
    ["a: {{ salt['slsutil.renderer'](u) }}", true, false],
  ])("in %j may read more: %s, and stands for lines: %s", (body, mayReadMore, hasUnknownLines) => {
    const file = load({ "a.sls": `{% set u = salt.site.role() %}${body}`, m: "" }, REPORT);
    expect(file).toMatchObject({ faults: [], mayReadMore, hasUnknownLines });
  });

  test("is still unknown through an alias", () => {
    expect(load({ "a.sls": "a: &x {{ salt.a.b() }}\nb: *x" }, REPORT).data.get("b")).toEqual(new Opaque("unknown"));
  });
});

describe("a renderer that we lack", () => {
  const python = "#!py\ndef run():\n    return {'hosts': ['a']}\n";

  test("is a call that needs Salt", () => {
    expect(load({ "a.sls": python }).faults).toEqual(["error salt-function a.sls:1"]);
    expect(load({ "a.sls": python }, REPORT)).toMatchObject({
      faults: [],
      gaps: ["error salt-function a.sls:1"],
      isPartial: true,
    });
  });

  test("can be refused", () => {
    const salt = () => {
      throw new SaltRefusal("is not allowed");
    };
    expect(load({ "a.sls": python }, REPORT, { world: { salt } }).diagnostics[0].message).toMatch(
      /"py".* is not allowed$/,
    );
  });

  test("has a recorded answer until the file is edited", () => {
    const root = plainTree({ "a.sls": python });
    const recorder = new AnswerRecorder();
    const data = fromPlain({ hosts: ["a"] });
    const record = (name, args, kwargs) => {
      expect([name, args, toPlain(kwargs)]).toEqual([
        "pillarclass.render",
        ["a.sls"],
        { text: python, sls: "a", saltenv: "base", context: {}, default_renderer: "py" },
      ]);
      recorder.add("n", name, args, kwargs, data);
      return data;
    };
    expect(positionOf(slsRenderer(root, { world: { salt: record } })().data, "hosts")).toMatchObject({
      file: "a.sls",
      line: 1,
    });
    const salt = new Answers(new SourceFile("answers.yml", toYaml(recorder.answers()))).callerFor("n");
    const render = slsRenderer(root, { world: { salt } });
    expect(render().plain()).toEqual({ hosts: ["a"] });
    writeFiles(root, { "a.sls": python.replace("'a'", "'b'") });
    expect(render().faults).toEqual(["error salt-function a.sls:1"]);
  });

  test("is not a misspelling of one that we have", () => {
    expect(load({ "a.sls": "#!jinja|ymal\n" }, REPORT).diagnostics[0].help).toBe('did you mean "yaml"?');
  });
});

test("the option renderer holds for a file that names none, less what is blacklisted", () => {
  const files = { "a.sls": "a: '{{ 1 }}'" };
  const options = [{}, { renderer: "yaml" }, { blacklist: ["jinja"] }, { renderer: "jinja|yaml|gpg" }];
  expect(options.map((each) => load(files, {}, { options: each }).data.get("a"))).toEqual([
    "1",
    "{{ 1 }}",
    "{{ 1 }}",
    "1",
  ]);
});

test("mine.get earns a warning only in a report on a plain pillar", () => {
  const files = { "a.sls": "a: {{ salt['mine.get']('*', 'ip') }}" };
  const world = { salt: () => new Map() };
  expect(load(files, REPORT, { world }).faults).toEqual(["warning empty-mine a.sls:1"]);
  expect([...load(files, {}, { world }).faults, ...load(files, REPORT, { world, style: "state" }).faults]).toEqual([]);
});

test.each([
  ["{% import 'lib/m' as m %}{% include './gone' %}", "the pillar roots have no lib/gone"],
  ["{% import 'lib/' ~ 'gone' as m %}", "the pillar roots have no lib/gone"],
  ["a: {{ grains.fqdn }}", "--grains"],
])("the help for %s", (text, help) => {
  expect(load({ "a.sls": text, "lib/m": "" }).diagnostics[0].help).toContain(help);
});

test("a render that fails on a key of the pillar tells which", () => {
  const world = { __pillar__: { app: {} } };
  const failed = (text) => load({ "a.sls": text }, {}, { world }).failedRead?.path;
  const texts = ["{{ pillar['app'].tier }}", "{{ pillar.db.port }}", "{% set x = pillar.no %}\n{{ x }}", "{{ no }}"];
  expect(texts.map(failed)).toEqual([["app", "tier"], ["db"], ["no"], undefined]);
});

test("a kept render sees a file come and go", () => {
  const root = plainTree({ "a.sls": "a: {{ salt['pillar.file_exists']('b') }}" });
  const render = slsRenderer(root, { world: { __opts__: { pillar_roots: { base: [root] } } } });
  expect(render().plain()).toEqual({ a: false });
  writeFiles(root, { b: "" });
  expect(render().plain()).toEqual({ a: true });
});

test.each(["file.file_exists", "file.directory_exists", "slsutil.renderer"])(
  "%s leaves a path outside to Salt",
  (name) => {
    const files = { "a.sls": `a: {{ salt['${name}']('/etc/hostname') }}` };
    expect(load(files).faults).toEqual(["error salt-function a.sls:1"]);
  },
);

test("slsutil.renderer shares the limits of its caller", () => {
  const files = { "a.sls": "{{ salt['slsutil.renderer']('salt://a.sls') }}" };
  expect(load(files, {}, { style: "state" }).faults).toEqual(["error limit-exceeded a.sls:1"]);
});

test("a report with no key knows the shape of a gpg|yaml file, though a tag awaits the plaintext", () => {
  const text =
    "#!gpg|yaml\nkey: !!binary |\n  -----BEGIN PGP MESSAGE-----\n  AA\n  -----END PGP MESSAGE-----\nport: 1\n";
  const { data, faults, gaps } = load({ "a.sls": text }, REPORT);
  expect([Array.from(data.values(), String), faults, gaps]).toEqual([["(encrypted)", "1"], [], []]);
});

test.each(["a: =", "{% import_yaml 'f' as f %}", "{% set f = 'a: =' | load_yaml %}"])(
  "YAML that Salt's loader refuses is an error in %s",
  (text) => {
    expect(load({ "a.sls": text, f: "a: =" }).diagnostics.map(({ code }) => code)).toEqual(["yaml-syntax"]);
  },
);
