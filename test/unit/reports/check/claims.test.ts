import { describe, expect, test } from "vitest";
import { openTree } from "../../../../src/index.js";
import { makeTree, plainTree } from "../../../support/trees.js";

const SECRET = "tr0ub4dor";
const FLEET = { db1: { role: "db", site: "ams" }, web1: { role: "web", site: "fra" } };

/** Each finding as its lines, its nodes and its claim. The claim is proved once more here, through `resolve`. */
function leaks(root, grainsByNode = FLEET, options = {}) {
  const tree = openTree(root);
  const { findings } = tree.check({ grainsByNode, ...options });
  expect(JSON.stringify(findings)).not.toContain(SECRET);
  return findings
    .filter(({ code }) => code === "secret-by-grain")
    .map(({ positions, nodes, help }) => {
      const [, id, claim] = /^(\S+) gets (?:it|one or more) (?:with )?(.*)\. Salt/.exec(help);
      const grains = /^the grains (\{.*\})$/.exec(claim)?.[1];
      if (grains !== undefined) {
        const pillarWith = (more) =>
          JSON.stringify(tree.resolve(id, { merged: true, grains: { ...grainsByNode[id], ...more } }).pillars);
        expect([pillarWith({}), pillarWith(JSON.parse(grains))].map((text) => text.includes(SECRET))).toEqual([
          false,
          true,
        ]);
      }
      return [...positions.map(({ file, line }) => `${file}:${line}`), nodes.join(), claim].join(" ");
    });
}

describe("in a plain pillar", () => {
  const pillar = (top, more = {}) =>
    plainTree({
      "top.sls": `base:\n  '*': [common]\n${top}`,
      "common.sls": "zone: UTC",
      "db.sls": `password: ${SECRET}`,
      ...more,
    });

  test.each([
    ["  'G@role:db': [db]", 'web1 the grains {"role":"db"}'],
    ["  'role:db': [match: grain, db]", 'web1 the grains {"role":"db"}'],
    ["  'G@role:db and G@site:ams': [db]", 'web1 the grains {"role":"db","site":"ams"}'],
    ["  'G@role:vault': [db]", 'db1,web1 the grains {"role":"vault"}'],
    ["  'G@ec2:tags:role:db': [db]", 'db1,web1 the grains {"ec2":{"tags":{"role":"db"}}}'],
    ["  'P@role:(db|sql)\\d*': [db]", 'web1 the grains {"role":"db"}'],
    ["  'web* and G@site:ams': [db]", 'web1 the grains {"site":"ams"}'],
    ["  'db* or G@role:db': [db]", 'web1 the grains {"role":"db"}'],
  ])("the target %j", (top, expected) => expect(leaks(pillar(top))).toEqual([`top.sls:3 db.sls:1 ${expected}`]));

  test.each(["  'not G@role:web': [db]", "  'S@192.0.2.0/24': [db]"])("the target %j", (top) => {
    expect(leaks(pillar(top))).toEqual([expect.stringMatching(/^top.sls:3 db.sls:1 .*web1 /)]);
  });

  test("a part of a claim that gives one secret does not hide what the whole claim gives", () => {
    const root = pillar("  'G@site:nyc': [cache]\n  'G@site:nyc and G@role:vault': [db]", {
      "cache.sls": `token: ${SECRET}2`,
    });
    expect(leaks(root)).toEqual([
      'top.sls:3 cache.sls:1 db1,web1 the grains {"site":"nyc"}',
      'top.sls:4 db.sls:1 db1,web1 the grains {"site":"nyc","role":"vault"}',
    ]);
  });

  test("a secret that a template imports is blamed on that template", () => {
    const root = pillar("  'G@role:mail': [mail]", {
      "mail.sls": "port: 25",
      "common.sls":
        "{% if grains.role == 'db' %}\n{% import_yaml 'db.sls' as db %}\nword: {{ db.password }}\n{% endif %}",
    });
    expect(leaks(root)).toEqual(['common.sls:1 db.sls:1 web1 the grains {"role":"db"}']);
  });

  test("a grain that is copied from another minion is blamed on the target that it passes", () => {
    const root = pillar("  'G@roles:db:main': [db]\n  'G@roles:mail': [common]");
    const found = leaks(root, { db1: { roles: ["db:main"] }, web1: { roles: ["web"] } });
    expect(found).toEqual([expect.stringMatching(/^top.sls:3 db.sls:1 web1 /)]);
  });

  test("a nodegroup", () => {
    const root = pillar("  dbs: [match: nodegroup, db]", { "pillarclass.yml": "nodegroups: {dbs: 'G@role:db'}" });
    expect(leaks(root)).toEqual(['top.sls:3 db.sls:1 web1 the grains {"role":"db"}']);
  });

  test.each([
    ["{% if grains.role == 'db' %}\n  '?*': [db]\n{% endif %}", '{"role":"db"}'],
    ["{% if salt['match.grain']('role:db') %}\n  '?*': [db]\n{% endif %}", '{"role":"db"}'],
    ["{% for role in grains.get('roles', []) %}\n  '?*': [roles.{{ role }}]\n{% endfor %}", '{"roles":["vault"]}'],
  ])("the template %j", (top, claim) => {
    const [leak] = leaks(pillar(top, { "roles/vault.sls": "include: [db]" }));
    expect(leak).toMatch(/^top.sls:3 db.sls:1 /);
    expect(leak).toContain(claim);
  });

  test.each([
    "  'db*': [db]",
    "  'db* and G@role:db': [db]",
    "  'G@id:db1': [db]",
    "{% if grains.id == 'db1' %}\n  '?*': [db]\n{% endif %}",
    "  'G@role:db': [common]",
    "  '?*': [db]\n  'G@role:db': [db]",
    "  'I@role:db': [db]",
  ])("%j gives nothing away", (top) => expect(leaks(pillar(top))).toEqual([]));

  const behind = (test) => pillar("", { "common.sls": `{% if ${test} %}\ninclude: [db]\n{% endif %}\nzone: UTC` });

  test.each([
    ["grains.role != 'web'", 'the grains {"role":"other"}'],
    ["grains.cpus > 64", 'the grains {"cpus":65}'],
    ["not grains.dmz", 'the grains {"dmz":false}'],
    ["grains.dmz is not defined", 'without the grain "dmz"'],
  ])("the condition %j, which no minion passes today", (test, claim) => {
    const fleet = { web1: { role: "web", cpus: 2, dmz: true } };
    expect(leaks(behind(test), fleet)).toEqual([`common.sls:1 db.sls:1 web1 ${claim}`]);
  });

  test("a grain that must hold a password is a lock, and is not printed", () => {
    const { findings } = openTree(behind("grains.get('token') == 'c0rr3ct-h0rse'")).check({ grainsByNode: FLEET });
    expect(findings.map(({ code }) => code)).toEqual(["unused-class"]);
  });

  test.each([
    ["a: {{ grains.missing }}", ["secret-by-grain"]],
    ["password: ''\ninclude: [gone]", []],
  ])("Salt sends what the other files set, where one fails with %j", (other, expected) => {
    const root = pillar("  'G@role:vault': [db, other]", { "other.sls": other });
    const codes = openTree(root)
      .check({ grainsByNode: FLEET })
      .findings.map(({ code }) => code);
    expect(codes.filter((code) => code === "secret-by-grain")).toEqual(expected);
  });

  test.each(["#!py\ndef run(): return {}", "a: {{ salt['site.read']() }}", "a: {{ grains.missing }}"])(
    "a claim that leads to %j is named as not judged",
    (other) => {
      const { findings } = openTree(pillar("  'G@role:vault': [other]", { "other.sls": other })).check({
        grainsByNode: FLEET,
      });
      expect(findings.filter(({ code }) => code === "not-tried")).toMatchObject([
        { positions: [{ file: "other.sls" }], help: expect.stringContaining('{"role":"vault"}') },
      ]);
    },
  );

  test("a password that is derived from a grain is given away only if it is another minion's", () => {
    const root = pillar("", { "common.sls": "password: {{ (grains.site ~ 'pepper') | sha256 }}" });
    const found = (grainsByNode) =>
      openTree(root)
        .check({ grainsByNode })
        .findings.map(({ message }) => message);
    expect(found(FLEET)).toContain("a minion can get a secret by claiming a grain");
    expect(found({ web1: FLEET.web1 }).join()).not.toContain("can get");
  });

  test("a pillar override counts only where the master lets SLS files see it", () => {
    const root = pillar("  'I@role:db': [db]", { "pillarclass.yml": "ext_pillar_first: true" });
    expect(leaks(root)).toEqual([`top.sls:3 db.sls:1 db1,web1 pillar='{"role":"db"}'`]);
  });

  test("a minion may ask for another environment than the master's", () => {
    const root = plainTree({
      "pillarclass.yml": "pillarenv: base\npillar_roots: {base: [base], prod: [prod]}",
      "base/top.sls": "base: {'*': [a]}",
      "base/a.sls": "a: 1",
      "prod/top.sls": "prod: {'*': [db]}",
      "prod/db.sls": `password: ${SECRET}`,
    });
    expect(leaks(root)).toEqual(["pillarclass.yml:2 prod/db.sls:1 db1,web1 pillarenv=prod"]);
  });
});

describe.each([
  ["saltclass", "pillars", ""],
  ["reclass", "parameters", "dialect: reclass\njinja: true"],
])("in %s", (_, section, settings) => {
  const tree = (base, more = {}) =>
    makeTree({
      "pillarclass.yml": settings,
      "classes/base.yml": base.replaceAll("SECTION", section),
      "classes/roles/db.yml": `${section}: {password: ${SECRET}}`,
      "classes/roles/web.yml": "",
      "nodes/db1.yml": "classes: [base]",
      "nodes/web1.yml": "classes: [base]",
      ...more,
    });
  const BY_ROLE = 'roles/db.yml:1 web1 the grains {"role":"db"}';

  test.each([
    ["classes:\n  - roles.{{ grains.role }}", `classes/base.yml:2 classes/${BY_ROLE}`],
    [
      "# {{ grains.role }}\n{% if grains.role == 'db' %}\nclasses: [roles.db]\n{% endif %}",
      `classes/base.yml:2 classes/${BY_ROLE}`,
    ],
    [
      `SECTION:\n{% if grains.get('admin') %}\n  token: ${SECRET}\n{% endif %}\n  a: 1`,
      'classes/base.yml:2 classes/base.yml:3 db1,web1 the grains {"admin":true}',
    ],
    [
      "{% if grains.get('a') == 'x' and grains.get('b') == 'y' %}\nclasses: [roles.db]\n{% endif %}",
      'classes/base.yml:1 classes/roles/db.yml:1 db1,web1 the grains {"a":"x","b":"y"}',
    ],
    [
      "{% if pillar.get('role') == 'db' %}\nclasses: [roles.db]\n{% endif %}",
      `classes/base.yml:1 classes/roles/db.yml:1 db1,web1 pillar='{"role":"db"}'`,
    ],
    [
      "{% if opts.get('saltenv') == 'prod' %}\nclasses: [roles.db]\n{% endif %}",
      "classes/base.yml:1 classes/roles/db.yml:1 db1,web1 saltenv=prod",
    ],
  ])("%j", (base, expected) => expect(leaks(tree(base))).toEqual([expected]));

  test("a class that no minion has today, by a name that a reference fills in", () => {
    const root = tree("classes: [facts, 'roles.${role}']", {
      "classes/facts.yml": `${section}: {role: {{ grains.role }} }`,
    });
    const fleet = { db1: FLEET.web1, web1: FLEET.web1 };
    expect(leaks(root, fleet)).toEqual([
      'classes/facts.yml:1 classes/roles/db.yml:1 db1,web1 the grains {"role":"db"}',
    ]);
  });

  test("another minion's entry in a table", () => {
    const root = tree(
      `{% set all = {'ams': '${SECRET}', 'fra': 'corr3ct-h0rse'} %}\nSECTION: {password: {{ all[grains.site] }} }`,
    );
    const { findings } = openTree(root).check({ grainsByNode: FLEET });
    expect(findings.filter(({ code }) => code === "secret-by-grain")).toMatchObject([{ nodes: ["db1", "web1"] }]);
    expect(JSON.stringify(findings)).not.toContain(SECRET);
  });

  test.each([
    `SECTION: {url: 'pg://app:${SECRET}@{{ grains.site }}/db'}`,
    "SECTION: {token: {{ grains.site }} }",
    "SECTION: {token: {{ grains.site | upper }} }",
    "{% if minion_id == 'db1' %}\nclasses: [roles.db]\n{% endif %}",
  ])("%j gives nothing away", (base) => expect(leaks(tree(base))).toEqual([]));

  test("what is shown makes no difference, and the rule can be turned off", () => {
    const root = tree("classes:\n  - roles.{{ grains.role }}");
    for (const hide of ["none", "marked", "all"]) {
      expect(openTree(root).check({ grainsByNode: FLEET, hide }).findings).toMatchObject([{ code: "secret-by-grain" }]);
    }
    const off = { "pillarclass.yml": `${settings}\nrules: {secret-by-grain: off}` };
    expect(leaks(tree("classes:\n  - roles.{{ grains.role }}", off))).toEqual([]);
  });
});

test("the plain pillar beside a tree of classes is searched too", () => {
  const root = makeTree({
    "pillarclass.yml": "host_pillar: pillar",
    "pillar/top.sls": "base:\n  'G@role:db': [db]",
    "pillar/db.sls": `password: ${SECRET}`,
    "nodes/db1.yml": "",
    "nodes/web1.yml": "",
  });
  expect(leaks(root)).toEqual(['pillar/top.sls:2 pillar/db.sls:1 web1 the grains {"role":"db"}']);
});

test("a search that cannot try everything finds the leak first, and says what is left", () => {
  const targets = Array.from({ length: 30 }, (_, index) => `  'G@rack:r${index}': [common]`).join("\n");
  const files = {
    "top.sls": `base:\n  '*': [common]\n${targets}\n  'G@role:db': [db]`,
    "common.sls": "a: 1",
    "db.sls": `password: ${SECRET}`,
  };
  const grainsByNode = Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`web${index}`, { role: "web" }]));
  const { findings } = openTree(plainTree(files)).check({ grainsByNode });
  expect(findings.map(({ code }) => code).filter((code) => !code.startsWith("unused"))).toEqual([
    "secret-by-grain",
    "not-tried",
  ]);
});
