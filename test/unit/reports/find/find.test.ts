import { expect, test } from "vitest";
import { openTree } from "../../../../src/index.js";
import { makeTree, plainTree } from "../../../support/trees.js";

const brief = ({ uses }) =>
  uses.map(({ kind, name, position, nodes }) => `${kind} ${name} ${position.file}:${position.line} ${nodes}`.trim());

test("it lists what sets, refers to and reads a key, in classes that no node uses too", () => {
  const root = makeTree({
    "classes/db.yml": "pillars:\n  db:\n    port: 5432\n    host: a\n  web:\n    port: 80",
    "classes/app.yml":
      "pillars:\n  url: x:${db:port}\n  next: {{ pillar.db.port + 1 }}\n  other: ${db:host}{{ pillar.web.port }}",
    "classes/unused.yml": "pillars: {db: {port: 1}, x: '${db:port}'}",
    "nodes/n.yml": "classes: [db, app]\npillars:\n  db: {port: 6432}",
    "nodes/m.yml": "classes: [db]",
  });
  expect(brief(openTree(root).find("db:port"))).toEqual([
    "sets db:port classes/db.yml:3 m,n",
    "sets db:port classes/unused.yml:1",
    "sets db:port nodes/n.yml:3 n",
    "refers db:port classes/app.yml:2 n",
    "refers db:port classes/unused.yml:1",
    "reads db:port classes/app.yml:3 n",
  ]);
  expect(brief(openTree(root).find("db:port", { glob: "m" }))).toEqual(["sets db:port classes/db.yml:3 m"]);
});

test.each([
  ["a reference to what is above it", "pillars: {x: '${db}'}", "refers db"],
  ["a reference with a computed part", "pillars: {k: port, x: '${db:${k}}'}", "refers db:*"],
  ["a default", "pillars: {x: '$<none ?? $<db:port>>'}", "refers db:port"],
  ["a query", "pillars: {x: '$[ exports:p if exports:p == self:db:port ]'}", "refers db:port"],
  ["an export", "exports: {p: '${db:port}'}", "refers db:port"],
  ["a class's name", "classes: ['a', 'p${db:port}']", "refers db:port"],
  ["a state's name", "states: ['s${db:port}']", "refers db:port"],
  ["a removal", "pillars: {db: !remove }", "sets db"],
  ["a reference in place of its map", "pillars: {d: {port: 1}, db: '${d}'}", "sets db"],
  ["a key that a template computes", "pillars: {db: { {{ 'po' ~ 'rt' }}: 1}}", "sets db:port"],
  ["a branch that is not taken", "{% if false %}{{ salt['pillar.get']('db:port') }}{% endif %}", "reads db:port"],
])("%s counts", (_, text, use) => {
  const files = { "classes/a.yml": "pillars: {db: {port: 80}}", "classes/p80.yml": "", "classes/b.yml": text };
  const uses = brief(openTree(makeTree({ ...files, "nodes/n.yml": "classes: [a, b]" })).find("db:port"));
  expect(uses.filter((each) => each.includes("b.yml"))).toEqual([`${use} classes/b.yml:1 n`]);
});

test("a read in an imported file reaches the nodes that import it", () => {
  const root = makeTree({
    "macros.jinja": "{% macro port() %}{{ pillar.port }}{% endmacro %}",
    "classes/a.yml": "pillars: {port: 80}",
    "classes/b.yml": "{% from 'macros.jinja' import port with context %}\npillars: {x: {{ port() }} }",
    "nodes/one.yml": "classes: [a, b]",
    "nodes/two.yml": "classes: [a, b]",
    "nodes/other.yml": "classes: [a]",
  });
  expect(brief(openTree(root).find("port"))).toContain("reads port macros.jinja:1 one,two");
});

test("in a plain pillar, it finds the states and the file templates that read the key", () => {
  const root = plainTree({
    "pillarclass.yml": "{dialect: pillar, file_roots: {base: [salt]}, pillar_roots: {base: [pillar]}}",
    "pillar/top.sls": "base: {'*': [app]}",
    "pillar/app.sls": "app:\n  port: 80\n  name: shop",
    "salt/top.sls": "base: {'web*': [app]}",
    "salt/app.sls": [
      "/etc/a: {file.managed: [source: 'salt://a.j2', template: jinja, context: {app: {{ pillar.app | json }} }]}",
      "/etc/b: {file.managed: [contents_pillar: 'app:port']}",
    ].join("\n"),
    "salt/a.j2": "name {{ app.name }}\nport {{ app.port }}",
    "salt/unused.sls": "{{ pillar['app']['port'] }}: test.nop",
  });
  const uses = brief(openTree(root).find("app:port", { ids: ["web1", "db1"] }));
  expect(uses).toEqual([
    "sets app:port pillar/app.sls:2 db1,web1",
    "reads app:port salt/a.j2:2 web1",
    "reads app salt/app.sls:1 web1",
    "reads app:port salt/app.sls:2 web1",
    "reads app:port salt/unused.sls:1",
  ]);
});

test("in reclass, a key with a prefix or a colon is found, and so is a broken node's reference", () => {
  const root = makeTree({
    "reclass-config.yml": "",
    "classes/a.yml": "parameters:\n  'a:b': {~c: 1}",
    "nodes/n.yml": "classes: [a]\nparameters: {x: '${gone}'}",
  });
  expect(brief(openTree(root).find("a:b:c"))).toEqual(["sets a\\:b:c classes/a.yml:2 n"]);
  expect(openTree(root).find("gone")).toMatchObject({ uses: [{ kind: "refers", nodes: ["n"] }] });
});

test("a key that nothing names is an error with a suggestion", () => {
  const { diagnostics } = openTree(makeTree({ "nodes/n.yml": "pillars: {port: 1}" })).find("prot");
  expect(diagnostics).toMatchObject([{ severity: "error", help: 'did you mean "port"?' }]);
});

test("the lines that include a class, by name, by glob, by pattern and from a top file", () => {
  const tree = openTree(
    makeTree({
      "pillarclass.yml": "node_patterns: {'x*': [base.ssh]}",
      "classes/base/ssh.yml": "",
      "classes/web.yml": "classes: [base.*]",
      "classes/unused.yml": "classes:\n- web\n- base.ssh",
      "nodes/n.yml": "classes: [web, base.ssh]",
      "nodes/m.yml": "classes: [web]",
    }),
  );
  expect(brief(tree.findClass("base/ssh", { ids: ["x1"] }))).toEqual([
    "includes base.ssh classes/unused.yml:3",
    "includes base.ssh classes/web.yml:1 m,n",
    "includes base.ssh nodes/n.yml:1 n",
    "includes base.ssh pillarclass.yml:1 x1",
  ]);
  expect(tree.findClass("base.shh", { ids: ["x1"] }).diagnostics).toMatchObject([{ help: 'did you mean "base.ssh"?' }]);
  const plain = openTree(plainTree({ "top.sls": "base:\n  'web*':\n  - a", "a.sls": "x: 1" }));
  expect(brief(plain.findClass("a", { ids: ["web1", "db1"] }))).toEqual(["includes a top.sls:3 web1"]);
});

test.each([
  "password: ${word}",
  "password: ${db_token}\n  db_token: ${word}",
  "password: ${${name}}\n  name: word",
  "login: !secret ${word}",
  "credentials: {db: '${word}'}",
])("a line is not quoted where any node makes a secret of its value: %j", (entry) => {
  const root = makeTree({
    "classes/a.yml": "pillars:\n  word: tr0ub4dor",
    "nodes/first.yml": "classes: [a]",
    "nodes/second.yml": `classes: [a]\npillars:\n  ${entry}`,
  });
  expect(JSON.stringify(openTree(root).find("word", { glob: "first" }))).toContain("tr0ub4dor");
  expect(JSON.stringify(openTree(root).find("word"))).not.toContain("tr0ub4dor");
});
