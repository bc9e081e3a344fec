import { describe, expect, test } from "vitest";
import { expectRenamed, refusal } from "./support.js";

const DB = "«roles.db|data.sql»";
const FILE = "classes/«roles/db|data/sql».yml";
const rename = (tree) => tree.renameClass("roles.db", "data.sql", { ids: ["n"] });

describe("a class", () => {
  test("is renamed under each of its spellings, in every branch and setting", () => {
    const files = {
      "pillarclass.yml": `node_patterns:\n  'db*': [!optional ${DB}, roles.dba]`,
      [FILE]: "# roles.db\npillars: {text: roles.db}\nstates: [roles.db]",
      "classes/roles/dba.yml": "classes:\r\n  - «.db|data.sql» # near\r\n",
      "classes/unused.yml": `classes: ["«roles/db|data/sql»", «roles.db.init|data.sql»]`,
      "nodes/n.yml": `classes:\n{% if grains.os == 'Arch' %}\n  - '${DB}'\n{% endif %}\n  - roles.dba`,
    };
    expect(expectRenamed(files, rename)).toEqual([]);
  });

  test("keeps what its own relative names lead to, and leaves the classes below it", () => {
    const files = {
      "classes/«roles/db|data/sql»/init.yml": "classes: [«.tls|roles.db.tls», «.more.*|roles.db.more.*»]",
      "classes/roles/db/tls.yml": "",
      "classes/roles/db/more/a.yml": "",
      "nodes/n.yml": `classes: [${DB}]`,
    };
    expectRenamed(files, rename);
  });

  test("stays relative, dotted and under its glob where it can", () => {
    const files = {
      "classes/roles/«db|sql».yaml": "classes: [.a]",
      "classes/roles/a.yml": "",
      "classes/roles/z.yml": "classes: [.«db|sql»]",
      "classes/«x.y|x.z».yml": "",
      "nodes/n.yml": "classes: [roles.*, «x.y|x.z»]",
    };
    expectRenamed(files, (tree) => tree.renameClass("x.y", "x.z") && tree.renameClass("roles/db", "roles/sql"));
  });

  test("is renamed where a template or a target asks the metadata for it", () => {
    const files = {
      "pillarclass.yml": "file_roots: {base: [states]}",
      [FILE]: "",
      "nodes/n.yml": `classes: [${DB}]`,
      "states/top.sls": `base:\n  'I@__saltclass__:classes:${DB}': [a]`,
      "states/a.sls": `{% if '${DB}' in pillar.__saltclass__.classes %}\nroles.db: test.nop\n{% endif %}`,
    };
    expectRenamed(files, rename);
  });

  test("is renamed in reclass's class_mappings", () => {
    const files = {
      "reclass-config.yml": `class_mappings:\n  - "* base ${DB}"\n  - roles.db base`,
      "classes/base.yml": "",
      "classes/«roles/db|data/sql»/init.yml": "classes: [«.a|roles.a»]",
      "classes/roles/a.yml": "",
      "nodes/n.yml": "",
    };
    expectRenamed(files, rename);
  });

  test("gives a warning where a glob takes it in another order, and no value changes", () => {
    const files = {
      "classes/«a|c».yml": "pillars: {a: 1}",
      "classes/b.yml": "pillars: {b: 1}",
      "nodes/n.yml": "classes: ['*']",
    };
    expect(expectRenamed(files, (tree) => tree.renameClass("a", "c"))).toEqual([
      "nodes/n.yml:1 the classes that this names would merge in another order",
    ]);
  });
});

describe("an SLS file", () => {
  test("is renamed in tops and includes", () => {
    const files = {
      "top.sls": `base:\n  '*': [app, roles.web]\n  'db*':\n    - match: glob\n    - ${DB}`,
      "«roles/db|data/sql».sls": "include: [«.tls|roles.tls»]\nname: roles.db",
      "roles/tls.sls": "tls: true",
      "roles/web.sls": "include: [«.db|data.sql»]",
      "app.sls": `include:\n  - ${DB}:\n      key: db`,
    };
    expectRenamed(files, rename);
  });

  test("is renamed only in its own environment", () => {
    const files = {
      "pillarclass.yml": "pillar_roots: {base: [base], dev: [dev]}",
      "base/top.sls": "base: {'*': [app]}\ndev: {'*': [«app|shop», more]}",
      "base/app.sls": "a: 1",
      "base/more.sls": "include: [app]",
      "dev/«app|shop».sls": "b: 1",
      "dev/more.sls": "include: [«app|shop»]",
    };
    expectRenamed(files, (tree) => tree.renameClass("dev:app", "shop", { ids: ["n"] }));
  });

  test("is not renamed if it prints its own name", () => {
    const files = { "top.sls": "base: {'*': [roles.db]}", "roles/db.sls": "\nname: {{ sls }}" };
    expect(refusal(files, rename)).toBe('roles/db.sls:2 for n, the rename would change "name"');
  });
});

describe("it refuses", () => {
  const tree = { "classes/roles/db.yml": "pillars: {a: 1}", "nodes/n.yml": "classes: [roles.db]" };

  test.each([
    [
      "a reference",
      { "nodes/n.yml": "pillars: {r: db}\nclasses: ['roles.${r}']" },
      'nodes/n.yml:2 a name that is computed may be "roles.db"',
    ],
    [
      "a print",
      { "classes/a.yml": "classes:\n  - roles.{{ grains.role }}" },
      "classes/a.yml:2 a name that is computed",
    ],
    [
      "a pattern's group",
      { "pillarclass.yml": "node_patterns: {'/^(d.)/': ['roles.\\1']}" },
      "pillarclass.yml:1 a name that is computed",
    ],
    [
      "a name that is all computed",
      { "nodes/n.yml": "pillars: {r: roles.db}\nclasses: ['${r}']" },
      "nodes/n.yml:2 for n, the rename would cause a fault",
    ],
    [
      "an optional one",
      { "nodes/n.yml": "classes:\n  - !optional {{ 'roles.db' }}" },
      'nodes/n.yml:2 for n, the rename would drop the class "roles.db"',
    ],
    [
      "a glob that would lose it",
      { "classes/a.yml": "classes: [roles.*]" },
      "classes/a.yml:1 this glob matches only one",
    ],
    [
      "a glob that would gain it",
      { "classes/a.yml": "classes: [!optional data.*]" },
      "classes/a.yml:1 this glob matches only one",
    ],
    [
      "a name that would begin to exist",
      { "nodes/m.yml": "classes: [!optional data.sql]" },
      'nodes/m.yml:1 for m, the rename would add the class "data.sql"',
    ],
    [
      "a name that is taken",
      { "classes/data/sql/init.yml": "" },
      'classes/data/sql/init.yml:1 the name "data.sql" is taken',
    ],
    [
      "an import of its file",
      { "classes/a.yml": "{% import_yaml 'classes/roles/db.yml' as db %}" },
      "classes/a.yml:1 a template may load",
    ],
    ["a vendored class", { "pillarclass.yml": "vendored: [classes/roles]" }, "classes/roles/db.yml:1 a vendored file"],
    [
      "a relative import, though no node takes its branch",
      { "classes/roles/db.yml": "\n{% if false %}{% include './a.jinja' %}{% endif %}" },
      "classes/roles/db.yml:2 this file is found from the class's folder",
    ],
  ])("%s", (_, files, reason) => {
    expect(refusal({ ...tree, ...files }, rename)).toContain(reason);
  });

  test("an order that changes a value", () => {
    const files = { ...tree, "classes/roles/m.yml": "pillars: {a: 2}", "nodes/n.yml": "classes: [roles.*]" };
    expect(refusal(files, (own) => own.renameClass("roles.db", "roles.z"))).toBe(
      'classes/roles/m.yml:1 for n, the rename would change "a"',
    );
  });

  test.each([
    ["roles.bd", "a", 'there is no class "roles.bd"'],
    ["roles.db", "../a", "cannot be the new name"],
    ["roles.db", "a..b", "cannot be the new name"],
    ["roles.db", "init", "cannot be the new name"],
    ["roles.db", "1.10", "cannot be the new name"],
  ])("%s to %s", (from, to, reason) => {
    expect(refusal(tree, (own) => own.renameClass(from, to))).toContain(reason);
  });
});
