import { describe, expect, test } from "vitest";
import { lookupOf } from "../../../../src/base/values/lookup.js";
import { fromPlain } from "../../../../src/base/values/plain.js";
import { attempt, brief, REPORT } from "../support.js";

const CALL = "{{ salt['mine.get']('a', 'b') }}";

describe("what a report does not know", () => {
  test("flows through references, text and merges with no second finding", () => {
    const { pillars, faults, gaps } = attempt(
      {
        "classes/a.yml": "pillars: {m: {x: !final 1}, l: [1]}\nschema: {properties: {b: {type: boolean}}}",
        "nodes/n.yml": `classes: [a]\npillars:\n  a: ${CALL}\n  b: $<a>\n  c: x$<a>\n  d: $<a:k>\n  e: $<m:$<a>>\n  m: $<a>\n  l: !append $<a>\n  f: $<perhaps>\n  g: 1`,
      },
      REPORT,
    );
    expect(pillars).toEqual({ ...Object.fromEntries([..."abcdefml"].map((key) => [key, "(unknown)"])), g: 1 });
    expect([faults, gaps]).toEqual([[], ["error salt-function nodes/n.yml:3"]]);
  });

  test.each([
    CALL,
    `pillars: ${CALL}`,
    `classes: ${CALL}\nstates: ${CALL}\nenvironment: ${CALL}\nschema: ${CALL}\nexports: ${CALL}`,
    `classes:\n  - a.${CALL}\nstates:\n  - ${CALL}`,
    `${CALL}: 1\npillars:\n  ${CALL}: 1`,
  ])("breaks no shape in %j", (text) => {
    const { pillars, faults, node, gaps } = attempt(text, REPORT);
    expect([pillars, faults, node.classes, node.states]).toEqual([{}, [], [], []]);
    expect(gaps).not.toEqual([]);
  });

  test("is no repeat of another unknown entry", () => {
    const files = {
      "classes/a.yml": `pillars: {l: [${CALL}]}`,
      "nodes/n.yml": `classes: [a]\npillars: {l: [${CALL}]}`,
    };
    expect(attempt(files, REPORT)).toMatchObject({ pillars: { l: ["(unknown)", "(unknown)"] }, faults: [] });
  });

  test("hides no fault that is there whatever the answer", () => {
    expect(attempt(`pillars:\n  a: ${CALL}\n  b: c: d`, REPORT).faults).toEqual(["error yaml-syntax nodes/n.yml:3"]);
    expect(attempt(`states: x\npillars: ${CALL}`, REPORT).faults).toEqual(["error invalid-document nodes/n.yml:1"]);
  });
});

describe("what a template prints of a secret", () => {
  const withSecret = (text, secret = "hunter2") => ({
    "nodes/n.yml": "classes: [a, b]\npillars: {host: db1}",
    "classes/a.yml": `pillars: {db: {pw: !secret '${secret}', at: $<host>}}`,
    "classes/b.yml": text,
  });

  test("is a secret, and the references beside it expand", () => {
    const files = withSecret("pillars:\n  url: {{ pillar.db.pw }}@$<host>\n  copy: {{ pillar.db | tojson }}");
    expect(attempt(files).pillars).toMatchObject({ url: "hunter2@db1", copy: { pw: "hunter2", at: "db1" } });
    expect(attempt(files, REPORT).pillars).toMatchObject({ url: "(hidden)", copy: { pw: "(hidden)" } });
  });

  test("is hidden as a key too, in the result, in the trace and in a message", () => {
    const files = withSecret(
      "pillars:\n  m:\n    {{ pillar.db.pw }}: 1\nschema: {properties: {m: {required: [hunter2]}}}",
    );
    const { node, resolution, faults } = attempt(files, REPORT);
    const keys = Array.from(node.pillars.get("m").keys(), String);
    expect([attempt(files).pillars.m, keys, faults]).toEqual([{ hunter2: 1 }, ["(hidden)"], []]);
    expect(resolution.trace(["m"]).origins.map(({ key }) => key)).toEqual(["m:(hidden)"]);
    const [warning] = attempt(withSecret("{{ pillar.db.pw }}: 1")).diagnostics;
    expect(warning.message).toBe('"(hidden)" is not a section');
  });

  test("stays out of a YAML error", () => {
    const { diagnostics } = attempt(withSecret("pillars:\n  a: {{ pillar.db.pw }}", "!hunter2 x"));
    expect(diagnostics.map(brief)).toEqual(["error yaml-syntax classes/b.yml:2"]);
    expect(JSON.stringify(diagnostics)).not.toContain("hunter2");
  });
});

test("to a schema, what Ansible gets as a tagged map is still a string", () => {
  const schema = (longest) => `schema:\n  additionalProperties: {type: string, maxLength: ${longest}}`;
  const text = (longest) => `pillars: {a: !unsafe abc, b: !vault cipher}\n${schema(longest)}`;
  const pillars = { a: { __ansible_unsafe: "abc" }, b: { __ansible_vault: "cipher" } };
  expect(attempt(text(3), { ansibleTags: true })).toMatchObject({ pillars, faults: [] });
  expect(attempt(text(2), { ansibleTags: true }).faults).toEqual(["error schema-violation nodes/n.yml:1"]);
});

describe("use_host_pillar", () => {
  const files = {
    "pillarclass.yml": "use_host_pillar: true",
    "classes/sites/ams.yml": "pillars: {m: {y: 2}}",
    "nodes/n.yml":
      "classes: [sites.$<site>]\npillars: {own: tree, a: $<own>, b: $<v:0>, token: $<token>, c: $<site ?? x>, m: $<map>}",
  };
  const pillar = lookupOf(fromPlain({ site: "ams", own: "host", v: ["${own}"], token: null, map: { x: 1 } }));

  test("gives what the tree lacks, as data, ahead of a default", () => {
    const { pillars, faults, resolution } = attempt(files, {}, { pillar });
    expect([pillars, faults]).toEqual([
      { own: "tree", a: "tree", b: "${own}", token: null, c: "ams", m: { y: 2, x: 1 } },
      [],
    ]);
    expect(resolution.trace(["c"]).origins[0].hops).toMatchObject([{ written: "ams", fromHost: true }]);
  });

  test("is off unless it is set", () => {
    expect(attempt("pillars: {a: $<site>}", {}, { pillar }).faults).toEqual([
      "error unresolved-reference nodes/n.yml:1",
    ]);
  });
});

describe("queries in the saltclass dialect", () => {
  const site = (more) => ({
    "classes/web.yml": "exports:\n  role: web\n  ip: $<ip>",
    "nodes/w1.yml": "classes: [web]\npillars: {ip: 1}",
    "nodes/w2.yml": "classes: [web]\npillars: {ip: 2}",
    "nodes/n.yml": "pillars:\n  all: $[ exports:ip if exports:role == web ]",
    ...more,
  });

  test("the trace names each exporting line", () => {
    const { pillars, resolution } = attempt(
      site({ "nodes/w2.yml": "classes: [web]\nexports: {ip: {v4: 9}}\npillars: {ip: 2}" }),
    );
    const lines = resolution.trace(["all"]).origins.map(({ key, hops }) => {
      const exports = hops.filter(({ exporter }) => exporter !== undefined);
      return [key, ...exports.map(({ exporter, position }) => `${exporter} ${position.file}:${position.line}`)];
    });
    expect(pillars.all).toEqual({ w1: 1, w2: { v4: 9 } });
    expect(lines).toEqual([
      ["all:w1", "w1 classes/web.yml:3"],
      ["all:w2:v4", "w2 nodes/w2.yml:2"],
    ]);
  });

  test("an environment counts as it ends up, from a class or a reference", () => {
    const files = site({
      "classes/staged.yml": "environment: $<stage>",
      "nodes/w1.yml": "classes: [web, staged]\npillars: {ip: 1, stage: prod}",
      "nodes/w2.yml": "classes: [web, staged]\npillars: {ip: 2, stage: test}",
      "nodes/n.yml": "environment: $<e>\npillars:\n  e: prod\n  all: $[ exports:ip ]",
    });
    expect(attempt(files).pillars.all).toEqual({ w1: 1 });
  });

  test("a node whose environment cannot be told fails the query, and is not just left out", () => {
    const files = site({ "nodes/w2.yml": "classes: [web]\nenvironment: $<e>\npillars: {e: [1]}" });
    expect(attempt(files).faults).toEqual(["error reference-type nodes/w2.yml:2"]);
  });

  test("an export's warning reaches the node that asks", () => {
    const { pillars, faults } = attempt(
      site({ "pillarclass.yml": "rules: {unresolved-reference: warning}", "nodes/w2.yml": "classes: [web]" }),
    );
    expect([pillars.all.w2, faults]).toEqual(["$<ip>", ["warning unresolved-reference classes/web.yml:3"]]);
  });

  test("a fault that every node has is given once, and many different ones are cut short", () => {
    const nodes = (text) => Object.fromEntries(Array.from({ length: 30 }, (_, index) => [`nodes/x${index}.yml`, text]));
    const shared = site({ ...nodes("classes: [web, bad]"), "classes/bad.yml": "pillars: {ip: x$<l>, l: []}" });
    expect(attempt(shared).faults).toEqual(["error reference-type classes/bad.yml:1"]);
    expect(attempt(site(nodes("classes: [web]\npillars: {ip: x$<l>, l: []}"))).faults).toHaveLength(10);
  });

  test("a secret stays one, and a test of an unknown value leaves a gap", () => {
    const secret = site({ "nodes/w2.yml": "classes: [web]\npillars: {ip: !secret 2}\nexports: {role: !secret web}" });
    expect([attempt(secret).pillars.all.w2, attempt(secret, REPORT).pillars.all.w2]).toEqual([2, "(hidden)"]);
    const { pillars, gaps } = attempt(site({ "nodes/w2.yml": `exports:\n  ip: 2\n  role: ${CALL}` }), REPORT);
    expect([pillars.all, gaps]).toEqual(["(unknown)", ["error salt-function nodes/w2.yml:3"]]);
  });

  test.each([
    ["exports: {a: '$[ exports:b if ]'}", []],
    ["exports: {a: $<no>, b: x$<l>}\npillars: {l: []}", []],
    ["exports: {a: !append 1}", []],
  ])("a node still resolves with %j, which no query reads", (text, expected) => {
    const { node, faults } = attempt(text);
    expect([node.name, faults]).toEqual(["n", expected]);
  });
});
