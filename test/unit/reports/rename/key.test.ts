import { describe, expect, test } from "vitest";
import { openTree } from "../../../../src/index.js";
import { plainTree } from "../../../support/trees.js";
import { expectRenamed, refusal } from "./support.js";

const P = "«port|listen»";
const rename = (tree) => tree.rename("db:port", "listen");
const base = (port: string) => ({
  "classes/db.yml": `pillars:\n  db:\n    ${port}: 5432  # the port\n    host: a\n  web: {port: 80}\n`,
  "nodes/n.yml": "classes: [db, app]\n",
  "classes/app.yml": "",
});
const withStates = (port: string, states) => ({
  ...base(port),
  "pillarclass.yml": "file_roots: {base: [states]}",
  "classes/app.yml": "states: [app]",
  ...states,
});
const printing = (text: string) => `/a:\n  file.managed:\n    - contents: "${text}"\n`;

describe("in a class", () => {
  test.each([
    ["both kinds of reference", `pillars: {a: $<db:${P}>, b: 'x\${db:${P}}\${web:port}\${db:${P}}'}`],
    ["a nested reference", `pillars: {m: {5432: x}, a: '\${m:\${db:${P}}}'}`],
    ["a default", `pillars: {a: '$<none ?? $<db:${P}>> $<none ?? $<db:${P}>>'}`],
    ["a block", `pillars:\n  a: | # \${db:port}\n    one\n    two \${db:${P}}\n`],
    [
      "no escaped text",
      `pillars:\n  a: \\\${db:port} $\${db:port} \${db:${P}}\n  b: "\\\\\${db:port}"\n  c: !unsafe \${db:port}`,
    ],
    ["no comment", `# \${db:port}\npillars: {a: db:port} # port: \${db:port}\n{# pillar.db.port #}`],
    [
      "a query",
      `exports: {port: $<db:${P}>}\npillars:\n  a: $[ exports:port if exports:port == self:db:${P} or exports:port == self:db:${P} ]`,
    ],
    ["a state's name", `states: ['s\${db:${P}}']`],
    ["a quoted key, and a tagged one", `pillars: {db: {"${P}": !final 1}}`],
    ["a removal", `pillars:\n  db:\n    ${P}: !remove`],
    ["an anchor", `_d: &d\n  ${P}: 1\npillars:\n  db:\n    <<: *d`],
    [
      "a branch that no node takes",
      `pillars:\n  db:\n{%- if false %}\n    ${P}: {{ 1 }}\n    b: \${db:${P}}\n{% else %}\n    ${P}: 2\n{% endif %}\n  web:\n    port: 1`,
    ],
    [
      "a schema",
      `schema:\n  properties:\n    db:\n      required: [host, ${P}]\n      properties: {${P}: {type: integer}}\n    web: {required: [port]}`,
    ],
    ["a reference in a template's string", `{% set a = '\${db:${P}}' %}pillars: {a: "{{ a }}"}`],
    ["text outside the BMP", `pillars: {a: '😀😀 \${db:${P}}'}`],
    ["CRLF and a BOM", `\ufeff# a\r\n\r\npillars:\r\n  db:\r\n    ${P}: 1\r\n  a: \${db:${P}}\r\n`],
  ])("it edits %s", (_, text) => {
    expectRenamed({ ...base(P), "classes/app.yml": text }, rename);
  });

  test.each([
    `pillar.db.${P} ~ pillar.web.port ~ grains.port`,
    `pillar['db']["${P}"]`,
    `pillar.get('db', {'${P}': 1}).get('${P}')`,
    `salt['pillar.get']('db:${P}', 1) ~ salt.pillar.get(key='db:${P}') ~ salt['config.get']('db:${P}')`,
    `salt['pillar.get']('db:${P}:' ~ grains.id) ~ salt['pillar.get']('db:${P}:%s' % grains.id)`,
    `'${P}' in pillar.db`,
    `(pillar.db | default({'${P}': 1})).${P}`,
    `pillar | traverse('db:${P}')`,
    `salt['match.pillar']('db:${P}:5432') ~ salt['match.compound']('n and I@db:${P}:5*')`,
  ])("it edits the read %s, in a branch that is not taken", (read) => {
    expectRenamed({ ...base(P), "classes/app.yml": `{% if false %}{{ ${read} }}{% endif %}` }, rename);
  });

  test("it follows a variable for as long as that stands for the dictionary", () => {
    const text = `{% set c = pillar.db %}{% if false %}{{ c.${P} }}{% set c = pillar.web %}{{ c.port }}{% endif %}`;
    expectRenamed({ ...base(P), "classes/app.yml": text }, rename);
  });

  test.each(["listen-port", "items"])("it puts %s in brackets, since it cannot follow a dot", (name) => {
    const files = { ...base(`«port|${name}»`), "classes/app.yml": `pillars: {a: {{ pillar.db«.port|['${name}']» }} }` };
    expectRenamed(files, (tree) => tree.rename("db:port", `db:${name}`));
  });

  test("it edits classes that no node has, and what a class includes", () => {
    const more = {
      "classes/unused.yml": `pillars: {db: {${P}: 1}, a: $<db:${P}>}`,
      "classes/app.yml": "pillars:\n{% include 'classes/part.jinja' %}",
      "classes/part.jinja": `  a: \${db:${P}}\n  db: {${P}: 1}`,
    };
    expectRenamed({ ...base(P), ...more }, rename);
  });

  test("a glob renames the key in each entry, and in the settings that name it", () => {
    const S = "«name|login»";
    const files = {
      "pillarclass.yml": `list_keys: {users: ${S}, hosts: name}\nunique: ['users:*:${S}']\nhide:\n  - users:*:${S}\n  - name`,
      "classes/a.yml": `pillars: {name: x, users: [{${S}: ann}, {${S}: bob}]}`,
      "nodes/n.yml": `classes: [a]\npillars:\n  users: [{${S}: ann, uid: 1}]\n  a: $<users:0:${S}>\n  {% for user in pillar.users %}{{ user.${S} }}{% endfor %}\n  b: {{ pillar.users | default([]) | map(attribute='${S}') | list }}`,
    };
    expectRenamed(files, (tree) => tree.rename("users:*:name", "login"));
  });

  test("a key that holds a colon is named with a backslash", () => {
    const files = { "classes/a.yml": "", "nodes/n.yml": "pillars: {'«a:b|c»': 1, d: '${«a\\:b|c»}'}" };
    expectRenamed(files, (tree) => tree.rename("a\\:b", "c"));
  });

  test("in the reclass dialect, prefixes stay, and the dialect says what a reference is", () => {
    const files = {
      "reclass-config.yml": "",
      "classes/db.yml": `parameters:\n  db: {${P}: 1}\n  a: $\${db:${P}} $<db:port> \\\${db:port} {{ pillar.db.port }}\n  b: \${db:${P}::2}`,
      "classes/p2.yml": "",
      "classes/two.yml": `parameters:\n  ~db:\n    =${P}: 2`,
      "nodes/n.yml": `classes: [db, two, 'p\${db:${P}}']`,
    };
    expectRenamed(files, rename);
  });
});

describe("in states", () => {
  test("it follows a map.jinja, into files and branches that no minion renders", () => {
    const states = {
      "states/map.jinja": `{% set db = salt['grains.filter_by']({'default': {'${P}': 1}, 'Arch': {'${P}': 2}}, merge=pillar.db) %}`,
      "states/app.sls": `{% from 'map.jinja' import db %}\n/a:\n  file.managed:\n    - source: salt://a.conf\n    - template: jinja\n    - context: {cfg: {{ db | json }}, other: {port: 1}}`,
      "states/a.conf": `{{ cfg.host }} {{ other.port }} port\n{% if false %}{{ cfg['${P}'] }}{% endif %}`,
      "states/unused.sls": `{% from 'map.jinja' import db as d %}${printing(`{{ d.${P} }}`)}`,
    };
    const warnings = expectRenamed(withStates(P, states), rename);
    expect(warnings).toEqual(['states/a.conf:1 this may read "db:port" through a variable, and stays as it is']);
  });

  test("it edits contents_pillar, targets and nodegroups", () => {
    const states = {
      "pillarclass.yml": `file_roots: {base: [states]}\nnodegroups: {g: 'I@db:${P}:1 or G@db:port:1'}`,
      "states/top.sls": `base:\n  'I@db:${P}:5432 and I@web:port:80': [b]\n  'db:${P}:1':\n    - match: pillar\n    - b\n  'db:port:2':\n    - match: grain\n    - b`,
      "states/app.sls": `/a:\n  file.managed:\n    - contents_pillar: db:${P}`,
      "states/b.sls": "db:\n  test.nop:\n    - port: 1",
    };
    expect(expectRenamed(withStates(P, states), rename)).toEqual([]);
  });

  test("it refuses where a file holds the key's name", () => {
    const states = { "states/app.sls": `\n${printing("{% for key in pillar.db %}{{ key }}{% endfor %}")}` };
    expect(refusal(withStates("port", states), rename)).toBe(
      "states/app.sls:2 for n, the rename would change a state, or the file that it writes",
    );
  });

  test("it refuses where an argument holds the key", () => {
    const states = { "states/app.sls": "a:\n  test.nop:\n    - data: {{ pillar.db | json }}" };
    expect(refusal(withStates("port", states), rename)).toMatch(/^states\/app.sls:1 .* would change a state/);
  });

  test("it refuses where a default in another file would be left behind, though every minion overrides it", () => {
    const states = {
      "states/defaults.yml": "port: 1",
      "states/app.sls": `{% import_yaml 'defaults.yml' as db %}{% do db.update(pillar.db) %}\n${printing("{{ db.port }}")}`,
    };
    expect(refusal(withStates("port", states), rename)).toBe(
      'states/app.sls:4 the states have a default for "db:port" that cannot be renamed',
    );
  });

  test("it refuses where pillar.get merges in such a default", () => {
    const states = {
      "states/defaults.yml": "port: 1",
      "states/app.sls": `{% import_yaml 'defaults.yml' as d %}\n${printing("{{ salt['pillar.get']('db', d, merge=true).port }}")}`,
    };
    expect(refusal(withStates("port", states), rename)).toMatch(/have a default/);
  });

  test("a Salt call with no answer stops it, unless that is allowed", () => {
    const states = (port) =>
      withStates(port, { "states/app.sls": printing(`{{ salt['cmd.run']('id') }}{{ pillar.db.${port} }}`) });
    expect(refusal(states("port"), rename)).toMatch(/^states\/app.sls:3 the rename can be checked only in part/);
    const warnings = expectRenamed(states(P), (tree) => tree.rename("db:port", "listen", { allowUnknown: true }));
    expect(warnings).toEqual([expect.stringMatching(/only in part/)]);
  });

  test("it says so where no states are known, and where a secret's name is lost", () => {
    const files = { "classes/a.yml": "", "nodes/n.yml": "pillars: {«password|word»: x}" };
    expect(expectRenamed(files, (tree) => tree.rename("password", "word")).sort()).toEqual([
      "no states were renamed or checked",
      'reports hide "password" for its name, and may show "word"',
    ]);
  });
});

describe("in a plain pillar", () => {
  const renameFor = (tree) => tree.rename("db:port", "listen", { ids: ["n"] });

  test("it edits SLS files, nested includes, targets and settings, and takes no state for a pillar", () => {
    const files = {
      "pillarclass.yml": `file_roots: {base: [states]}\ndecrypt_pillar: ['db:${P}']`,
      "top.sls": `base:\n  '*': [db, app]\n  'I@db:${P}:1': [unused]`,
      "db.sls": `db:\n  ${P}: 1\n  text: \${db:port}\nport: 2`,
      "app.sls": "include:\n  - part:\n      key: db",
      "part.sls": `${P}: 3`,
      "unused.sls": `{% if grains.id == 'm' %}\ndb: {${P}: 4}\n{% endif %}`,
      "states/top.sls": "base: {'*': [db]}",
      "states/db.sls": `db:\n  port:\n    - run\n    - name: {{ pillar.db.${P} }}`,
    };
    expectRenamed(files, renameFor);
  });

  test("it edits the plain pillar beside a tree of classes", () => {
    const host = {
      "pillarclass.yml": "host_pillar: pillar",
      "pillar/top.sls": "base: {'*': [db]}",
      "pillar/db.sls": `db: {${P}: 1}`,
      "pillar/unused.sls": `db: {${P}: 1}`,
    };
    expectRenamed({ ...base(P), ...host }, rename);
  });

  test("with no minions there is nothing to check it on", () => {
    expect(refusal({ "top.sls": "base: {'*': [db]}", "db.sls": "db: {port: 1}" }, rename)).toMatch(/no node to check/);
  });
});

describe("it refuses", () => {
  test.each([
    ["a computed reference", "pillars:\n  k: port\n  a: ${db:${k}}", '3 a path that is computed may lead to "db:port"'],
    ["a computed read", "\n{% if false %}{{ pillar.db[grains.k] }}{% endif %}", "2 a path that is computed"],
    [
      "a computed parent",
      "{% if false %}{{ salt['pillar.get'](grains.k ~ ':port') }}{% endif %}",
      "1 a path that is computed",
    ],
    ["a computed key", "pillars:\n  db:\n    {{ 'po' ~ 'rt' }}: 1", '3 "db:port" is set under a name that is computed'],
    ["a path that is all computed", "pillars:\n  k: db:port\n  a: ${${k}}", "3 for n, the rename would cause a fault"],
    ["a copy", "pillars:\n  a: 1\n  copy: ${db}", '3 for n, the rename would change "copy:port"'],
    ["a shared anchor", "pillars:\n  db: &d {port: 1}\n  other: *d", '2 for n, the rename would change "other:port"'],
    ["a name that is taken", "{% if false %}\npillars: {db: {listen: 1}}{% endif %}", '2 "db:listen" is set already'],
    ["a read that would find the key", "pillars:\n  a: $<db:listen ?? 1>", '2 for n, the rename would change "a"'],
    [
      "a read of two keys",
      "{% if false %}{{ (pillar.db or pillar.web).port }}{% endif %}",
      '1 this reads both "db:port" and "web:port"',
    ],
    ["a node that fails", "classes: [missing]", "1 the rename cannot be checked"],
  ])("%s", (_, text, reason) => {
    expect(refusal({ ...base("port"), "classes/app.yml": text }, rename)).toContain(`classes/app.yml:${reason}`);
  });

  test.each([
    [
      "a setting that would lose the key",
      { "pillarclass.yml": "hide: ['db:po*']" },
      "pillarclass.yml:1 this setting covers only one",
    ],
    [
      "a vendored file",
      { "pillarclass.yml": "vendored: [classes/lib]", "classes/lib/a.yml": "pillars: {db: {port: 1}}" },
      "classes/lib/a.yml:1 a vendored",
    ],
    [
      "a SOPS file",
      {
        "classes/s.yml":
          "pillars:\n  db:\n    port: ENC[AES256_GCM,data:YQ==,iv:YQ==,tag:YQ==,type:int]\nsops:\n  mac: x",
      },
      "classes/s.yml:3 an encrypted file",
    ],
  ])("%s", (_, files, reason) => {
    expect(refusal({ ...base("port"), ...files }, rename)).toContain(reason);
  });

  test("a key that Salt's own pillar sets too", () => {
    const reason = refusal(base("port"), (tree) => tree.rename("db:port", "listen", { pillar: { db: { port: 1 } } }));
    expect(reason).toContain('would change "db:port"');
  });

  test.each([
    ["db:prot", "listen", 'no node has the key "db:prot"'],
    ["db:port", "web:listen", "cannot move"],
    ["db:p*", "listen", "cannot be a glob"],
    ["db:port", "port", "already"],
    ["db:port", "a b", "cannot be the new name"],
    ["db:port", "", "cannot be the new name"],
    ["db:port", "yes", "cannot be the new name"],
    ["db:port", "80", "cannot be the new name"],
  ])("%s to %j", (from, to, reason) => {
    expect(refusal(base("port"), (tree) => tree.rename(from, to))).toContain(reason);
  });
});

test("neither a plan nor a refusal shows a secret", () => {
  const secrets = "pillars: {db: {port: 1, password: hunter2hunter2}, k: port";
  const plan = openTree(plainTree({ ...base("port"), "classes/app.yml": `${secrets}}` })).rename("db:port", "listen");
  expect(plan.edits).toHaveLength(2);
  expect(JSON.stringify(plan)).not.toContain("hunter2");
  for (const use of ["${db:${k}}", "${db}"]) {
    const tree = openTree(plainTree({ ...base("port"), "classes/app.yml": `${secrets}, a: '${use}'}` }));
    const shown = (hide) => {
      try {
        return tree.rename("db:port", "listen", { hide });
      } catch (error) {
        return JSON.stringify(error.diagnostics);
      }
    };
    expect(shown("none")).toContain("hunter2");
    expect(shown("secrets")).not.toContain("hunter2");
  }
});
