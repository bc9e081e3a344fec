import { expect, test } from "vitest";
import { brief, diagnosticsFor, top } from "./support.js";

const A = { "top.sls": top("a"), "a.sls": "a: 1\n" };

function expectOne(files: Record<string, string>, expected: string, words: string) {
  const found = diagnosticsFor(files);
  expect(found.map(brief)).toEqual([expected]);
  expect(`${found[0]?.message} ${found[0]?.help}`).toContain(words);
}

test.each([
  ["#!py\ndef run(): pass\n", "error salt-function a.sls:1", '"py"'],
  ["#!yaml_mako\n", "error salt-function a.sls:1", '"mako"'],
  ["#!jinja\na: 1\n", "error invalid-document a.sls:1", "order"],
  ["#!yaml|jinja\na: 1\n", "error invalid-document a.sls:1", "order"],
  ['#!json\n{"a": 1,\n}', "error json-syntax a.sls:3", "comma"],
  ["# note\n---\nword\n", "error invalid-document a.sls:3", "dictionary"],
  ["a: 1\nb: !replace 2\n", "error yaml-syntax a.sls:2", "tag"],
  ["a: 1\ninclude:\n", "error invalid-document a.sls:2", "list"],
  ["include:\n  - a\n  - 1\n", "error invalid-document a.sls:3", "quote"],
  ["include:\n  - a:\n    key: x\n", "error invalid-document a.sls:2", "indent"],
  ["include:\n  - a:\n      defaults: {sls: x}\n", "error invalid-document a.sls:3", '"sls"'],
  ["a: 1\ninclude:\n  - a:\n      default: {}\n", "warning unknown-key a.sls:4", '"defaults"'],
  ["include:\n  - .gone\n", "error sls-not-found a.sls:2", '"gone"'],
  ["include:\n  - a.sls\n", "error sls-not-found a.sls:2", "leave out the ending"],
  ["include:\n  - gone.*\n", "error sls-not-found a.sls:2", "glob"],
  ["#!yaml|gpg\na: -----BEGIN PGP MESSAGE----- -----END PGP MESSAGE-----\n", "error decrypt a.sls:2", "--gpg-keydir"],
  ["{# nothing #}\n", "warning empty-pillar top.sls:1", "set nothing"],
])("the SLS file %j", (text, expected, words) => expectOne({ ...A, "a.sls": text }, expected, words));

test.each([
  ["base:\n", "error invalid-document top.sls:1", "targets"],
  ["'*':\n  - a\n", "error invalid-document top.sls:1", "environment, then target"],
  ["base:\n  '*': [a]\n  other:\n", "error invalid-document top.sls:3", "[]"],
  ["base:\n  '*': a\n", "error invalid-document top.sls:2", "list"],
  ["base:\n  '*': [{match: grains}, a]\n", "error invalid-target top.sls:2", '"grain"'],
  ["base:\n  '(': [{match: pcre}, a]\n", "error invalid-target top.sls:2", "parenthesis"],
  ["base:\n  '*': [{order: null}, a]\n", "error invalid-document top.sls:2", "number"],
  ["bsae:\n  '*': [a]\n", "error environment-not-found top.sls:1", '"base"'],
  ["base:\n  '*':\n    - a\n    - 404\n", "warning ignored-entry top.sls:4", "quote"],
  ["base:\n  '*':\n    - a\n    - ignore_mising: true\n", "warning unknown-key top.sls:4", '"ignore_missing"'],
  ["base:\n  '*': [a]\n  'x and': [a]\n", "warning invalid-target top.sls:3", "no match"],
  ["base:\n  '*': [a]\n  'N@web': [a]\n", "warning invalid-target top.sls:3", "nodegroups"],
  ["base:\n  '*': [a]\n  'N@web': [{match: nodegroup}]\n", "warning invalid-target top.sls:3", 'write "web"'],
  ["base:\n  '*': [a]\ninclude: [gone]\n", "warning sls-not-found top.sls:3", '"gone"'],
  ["base:\n  other: [a]\n", "warning empty-pillar top.sls:1", "no target"],
])("the top %j", (text, expected, words) => expectOne({ ...A, "top.sls": text }, expected, words));

test.each([
  ["pillar_source_merging_strategy: aggregate", "error invalid-config pillarclass.yml:1", '"aggregate"'],
  ["pillar_merge_lists: 'yes'", "error invalid-config pillarclass.yml:1", "true or false"],
  ["pillarenv: dev", "error invalid-config pillarclass.yml:1", '"dev"'],
  ["env_order: base", "error invalid-config pillarclass.yml:1", "list of names"],
  ["decrypt_pillar: [{a: nacl}]", "error invalid-config pillarclass.yml:1", '"nacl"'],
  ["renderer: jinja|yamlex", "error invalid-config pillarclass.yml:1", "aggregation"],
  ["lists: append", "error invalid-config pillarclass.yml:1", "pillar_merge_lists"],
  ["jinja_sls_env: {line_statement_prefix: '%'}", "error invalid-config pillarclass.yml:1", "line_statement_prefix"],
  ["pillar_roots:\n  base: .", "error invalid-config pillarclass.yml:2", "list of folders"],
  ["pillar_roots:\n  base: [., 'teams/*']", "warning missing-root pillarclass.yml:2", "teams/*"],
  ["pillar_roots:\n  base: [gone]", "error tree-not-found pillarclass.yml:1", "top.sls"],
  ["pillar_roots:\n  base:\n    - .\n    - gone", "warning missing-root pillarclass.yml:4", "gone"],
])("the settings %j", (text, expected, words) => expectOne({ ...A, "pillarclass.yml": text }, expected, words));

test("a file whose name has a dot is listed by Salt, and then not found", () => {
  expectOne(
    { "top.sls": top("hosts.*"), "hosts/a.example.sls": "a: 1\n" },
    "error sls-not-found top.sls:3",
    "hosts/a.example.sls",
  );
});

test("every broken file is reported at once, with the way to it", () => {
  const found = diagnosticsFor({ "top.sls": top("a", "gone"), "a.sls": "include: [b]\n", "b.sls": "- x\n" });
  expect(found.map(brief)).toEqual(["error invalid-document b.sls:1", "error sls-not-found top.sls:4"]);
  expect(found[0]?.chain).toEqual(["top.sls", "a", "b"]);
});

test("includes that never end, and a pillar that holds itself, hit a limit", () => {
  const chain = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`f${n}.sls`, `include: [f${n + 1}]\n`]));
  expect(diagnosticsFor({ "top.sls": top("f0"), ...chain }).map(brief)).toEqual(["error limit-exceeded f200.sls:1"]);
  const settings = "pillar_source_merging_strategy: overwrite\npillar_includes_override_sls: true\n";
  const itself = { ...A, "pillarclass.yml": settings, "a.sls": "include: [{a: {key: k}}]\nk: 1\n" };
  expect(diagnosticsFor(itself).map(brief)).toEqual(["error limit-exceeded top.sls:1"]);
});
