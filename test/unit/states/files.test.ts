import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { showHighstate } from "../../../src/reports/states/show.js";
import { bytesOfText } from "../../../src/yaml/binary.js";
import { plainTree, writeFiles } from "../../support/trees.js";
import { brief, compiled, shown, site } from "./support.js";

const managed = (args) => `/a:\n  file.managed: [${args}]\n`;

test.each([
  ["contents: one", "one\n"],
  ["contents: ''", ""],
  ['contents: ["a\\r\\nb", "", 3]', "a\nb\n3\n"],
  ['contents: "one\\n\\n", contents_newline: false', "one"],
  ["contents_pillar: 'hosts:name'", "db\n"],
  ["contents_pillar: [key, port]", "k\n\n80\n"],
  ["contents_pillar: hosts/0/name, contents_delimiter: /", "db\n"],
  ["contents_grains: id", "n\n"],
  ["contents: '{{ '{{ x }} {{ y }}' }}', template: jinja, defaults: {x: 1, y: 2}, context: {y: 3}", "1 3\n"],
  ["source: [salt://gone, {'salt://crlf': md5=0}]", "\ufeffa\r\n{{ b }}"],
  ["source: salt://vars, template: jinja, mode: 644, extra: 1, backup: minion", "/a 0644 1 False\n"],
  ["source: 'salt://crlf?saltenv=dev'", "dev"],
])("%s", (args, text) => {
  const files = {
    "pillarclass.yml": "file_roots: {base: [salt], dev: [dev]}\n",
    "salt/app.sls": managed(args),
    "salt/crlf": "\ufeffa\r\n{{ b }}",
    "salt/vars": "{{ name }} {{ mode }} {{ extra }} {{ backup is defined }}\n",
    "dev/crlf": "dev",
  };
  const pillar = '{hosts: [{name: db}], key: "k\\n", port: "80"}';
  expect(shown({ file: "/a" }, files, pillar)).toEqual({ value: text, diagnostics: [] });
});

test("a file that is not text keeps its bytes, even as a template", () => {
  const bytes = Buffer.from([0, 0xff, 0x7b, 0x7b, 13, 10]);
  const files = { "salt/app.sls": managed("source: salt://logo, template: jinja"), "salt/logo": bytes };
  expect(bytesOfText(shown({ file: "/a" }, files).value)).toEqual(bytes);
});

test("file.recurse takes dot files, patterns and a depth, from every root, the first root first", () => {
  const args = "source: salt://d, template: jinja, exclude_pat: ['*.bak', 'E@^skip'], maxdepth: 1, context: {x: 1}";
  const { files } = compiled({
    "pillarclass.yml": "file_roots: {base: [salt, formulas/*]}\n",
    "salt/app.sls": `/to/:\n  file.recurse: [${args}]\n`,
    ...Object.fromEntries(
      [".rc", "a.bak", "skip/b", "in/skip", "in/too/deep"].map((name) => [`salt/d/${name}`, "{{ name }} {{ x }}"]),
    ),
    "formulas/one/d/.rc": "hidden by the first root",
    "formulas/one/d/more": "{{ source }}",
  });
  expect(files.map(({ path, content }) => [path, content.text])).toEqual([
    ["/to/.rc", "/to/.rc 1"],
    ["/to/in/skip", "/to/in/skip 1"],
    ["/to/more", "salt://d/more?saltenv=base"],
  ]);
});

test("a template sees what file.accumulated has gathered for it", () => {
  const gather = (id, text) =>
    `${id}: {file.accumulated: [name: hosts, filename: /a, text: ${text}, require_in: [file: /a]]}\n`;
  const state = managed("source: salt://a, template: jinja") + gather("one", "x") + gather("two", "[x, z]");
  expect(shown({ file: "/a" }, { "salt/app.sls": state, "salt/a": "{{ accumulator.hosts }}" }).value).toBe(
    "['x', 'z']",
  );
});

test("a fault in contents that is a template is laid to its line", () => {
  const state = "/a:\n  file.managed:\n    - template: jinja\n    - contents: '{{ '{{ gone }}' }}'\n";
  expect(compiled({ "salt/app.sls": state }).diagnostics.map(brief)).toEqual(["error template app.sls:4"]);
});

test("a path that no state writes is an error that names a near one", () => {
  const [fault] = shown(
    { file: "/etc/motf" },
    { "salt/app.sls": "/etc/motd: {file.managed: [contents: x]}" },
  ).diagnostics;
  expect(fault).toMatchObject({ code: "file-not-found", help: 'did you mean "/etc/motd"?' });
});

test("no source is read from outside the tree, by a path or by a link", () => {
  const outside = plainTree({ shadow: "private" });
  const workspace = site({
    "salt/app.sls": `${managed("source: salt://link")}/b: {file.managed: [source: salt://../pillarclass.yml]}`,
  });
  symlinkSync(join(outside, "shadow"), join(workspace.files.root, "salt/link"));
  const codes = ["/a", "/b"].map((file) => showHighstate(workspace, "n", { file }).diagnostics.map(({ code }) => code));
  expect(codes).toEqual([["unsupported"], ["source-not-found"]]);
});

test("a warm workspace sees new files, and a change of line endings", () => {
  const workspace = site({ "salt/app.sls": "/to: {file.recurse: [source: salt://d]}", "salt/d/a": "x\n" });
  const text = (file) => showHighstate(workspace, "n", { file }).value;
  expect([text("/to/a"), text("/to/.new")]).toEqual(["x\n", undefined]);
  writeFiles(workspace.files.root, { "salt/d/a": "x\r\n", "salt/d/.new": "y" });
  expect([text("/to/a"), text("/to/.new")]).toEqual(["x\r\n", "y"]);
});

const SECRETS = '{word: !secret tr0ub4dor, db: {password: c0rrect-h0rse}, pem: !secret "line-0ne\\nline-tw0\\n"}';

test.each([
  ["source: salt://a, template: jinja, context: {given: {{ pillar.word }} }", "user (hidden)\n(hidden) (hidden)\n"],
  ["contents_pillar: pem", "(hidden)\n(hidden)\n"],
  ["contents: [open, 'x {{ pillar.db.password }}']", "open\n(hidden)\n"],
])("with %s, --hide keeps the secrets out of the file and of the low data", (args, text) => {
  const files = {
    "salt/app.sls": managed(args),
    "salt/a": "user {{ given }}\n{{ pillar.word | upper }} {{ pillar.db.password | reverse }}\n",
  };
  expect(shown({ file: "/a", hide: "secrets" }, files, SECRETS).value).toBe(text);
  const low = JSON.stringify(shown({ low: true, hide: "secrets" }, files, SECRETS).value, (_, each) =>
    each instanceof Map ? [...each] : each,
  );
  expect(low).toContain("managed");
  expect(low).not.toMatch(/tr0ub4dor|h0rse|line-/);
});

test.each([
  "{{ pillar.word }}: {test.nop: }",
  "{{ pillar.db.password }}: {test.nop: [require: [{{ pillar.db.password }}]]}",
  "a: {test.nop: [require: [pkg: {{ pillar.word }}]]}",
  "include: [{{ pillar.word }}]",
  "include: [{ {{ pillar.word }}: a}]",
  "{% include pillar.word %}",
  "a: test.n{{ pillar.word }}\nb: {{ pillar.word }}.x\nc: {test.nop: [require: [pkg: b]]}",
  "a:\n  {{ pillar.word }}:\n",
  "a:\n  test.nop: [require_in: [ {{ pillar.word }}: x]]",
  "a:\n  test.nop: [require: [ {{ pillar.word }}: x]]",
  "/a: {file.managed: [source: 'salt://{{ pillar.word }}']}",
  "/a: {file.managed: [contents_pillar: '{{ pillar.word }}']}",
  "/a: {file.managed: [template: jinja, contents: '{{ '{{' }} {{ pillar.word }} }}']}",
])("the error of %j shows no secret", (text) => {
  const { diagnostics } = shown({ file: "/a" }, { "salt/app.sls": text }, SECRETS);
  expect(diagnostics.some(({ severity }) => severity === "error")).toBe(true);
  expect(JSON.stringify(diagnostics)).not.toMatch(/tr0ub4dor|h0rse/);
  expect(diagnostics[0].positions[0].file).toBe("salt/app.sls");
});
