import { describe, expect, test } from "vitest";
import { attempt, REPORT } from "./support.js";

const SLIPS = {
  "class-not-found": { "nodes/n.yml": "classes: [gone]" },
  "empty-glob": { "nodes/n.yml": "classes: [gone.*]" },
  "ambiguous-class": { "nodes/n.yml": "classes: [a]", "classes/a.yml": "", "classes/a/init.yml": "" },
  "class-name-changed": {
    "nodes/n.yml": "classes: [first, $<pick>, last]",
    "classes/first.yml": "pillars: {pick: first}",
    "classes/last.yml": "pillars: {pick: last}",
  },
  "unknown-key": { "nodes/n.yml": "owner: ops" },
  "undefined-variable": { "nodes/n.yml": "pillars:\n  a: x{{ nothing }}" },
  "unresolved-reference": { "nodes/n.yml": "pillars: {a: $<nothing>}" },
  "reference-in-key": { "nodes/n.yml": "pillars: {a: 1, $<a>: 2}" },
  "invalid-query": { "nodes/n.yml": "pillars:\n  a: $[ exports:a if ]" },
  "unknown-export": { "nodes/n.yml": "exports: {role: 1}\npillars:\n  a: $[ exports:rol ]" },
  "unindented-text": { "nodes/n.yml": "pillars:\n  a: |\n    {{ 'one\\n# two' }}" },
};

test.each(Object.entries(SLIPS))("%s is an error that the rules can lower", (code, files) => {
  const under = (level) => attempt({ ...files, "pillarclass.yml": level ? `rules: {${code}: "${level}"}` : "" });
  const outcome = ({ node, diagnostics }) => [
    node?.name,
    ...diagnostics.map((each) => `${each.severity} ${each.code}`),
  ];
  expect([undefined, "warning", "off"].map(under).map(outcome)).toEqual([
    [undefined, `error ${code}`],
    ["n", `warning ${code}`],
    ["n"],
  ]);
});

test.each([
  ["a reference", "a: $<nothing>", "a: 1"],
  ["a reference in text", "a: x$<nothing>", "a: {b: 1}"],
  ["a query", "a: '$[ exports:a if ]'", "a: 1"],
  ["a key", "who: x, a: {$<who>: 1}", "a: !replace {}"],
  ["a list", "a: [$<nothing>]", "a: [^, 1]"],
])("a slip in %s fails no node that overrides it", (_, slip, override) => {
  const files = (own) => ({
    "classes/c.yml": `pillars: {${slip} }`,
    "nodes/n.yml": `classes: [c]\npillars: {${own} }`,
  });
  expect([attempt(files("")).node, attempt(files(override)).faults]).toEqual([undefined, []]);
});

describe("!optional", () => {
  const base = { "classes/base.yml": "pillars: {a: 1}", "classes/1.10.yml": "" };

  test("lets a class or a glob be missing, and changes nothing where it exists", () => {
    const text = "classes: [!optional base, !optional gone, !optional gone.*, !optional 1.10, !optional h.$<a>]";
    const { node, faults, resolution } = attempt({ ...base, "nodes/n.yml": text }, REPORT);
    expect([node.classes, faults]).toEqual([["base", "1.10"], []]);
    expect(resolution.hierarchy.node.parents.map(({ className }) => className)).toEqual(node.classes);
  });

  test("is not listed among reclass's classes where it is missing", () => {
    const files = {
      ...base,
      "reclass-config.yml": "",
      "classes/base.yml": "",
      "nodes/n.yml": "classes: [!optional base, !optional gone]",
    };
    expect(attempt(files).node.classes).toEqual(["base"]);
  });

  test("works in node_patterns", () => {
    const settings = "node_patterns:\n  '/^(.*)$/': [base, !optional 'hosts.\\1']";
    expect(attempt({ ...base, "pillarclass.yml": settings }).node.classes).toEqual(["base"]);
  });

  test("excuses no fault in a class that exists", () => {
    const files = { "classes/a.yml": "classes: [gone]", "nodes/n.yml": "classes: [!optional a]" };
    expect(attempt(files).faults).toEqual(["error class-not-found classes/a.yml:1"]);
  });

  test.each(["states: [!optional a]", "classes: !optional [a]", "pillars: {a: !optional 1}"])(
    "is refused in %j",
    (text) => {
      expect(attempt(text).faults).toEqual(["error invalid-tag nodes/n.yml:1"]);
    },
  );
});

test.each([
  ["a-${who}", true],
  ["${whoo}", true],
  ["$<db:usr>", true],
  ["${HOME}", false],
  ["${host}${uri}", false],
])("whether the key %s is a slip: %s", (key, isSlip) => {
  const text = (tag) => `pillars:\n  who: x\n  db: {}\n  port: 1\n  m: ${tag}\n    ${key}: 1`;
  expect(attempt(text("")).faults).toEqual(isSlip ? ["error reference-in-key nodes/n.yml:6"] : []);
  expect(attempt(text("!unsafe")).faults).toEqual([]);
});

describe("a query", () => {
  const ask = (query, peers, more = {}) =>
    attempt({
      ...Object.fromEntries(peers.map((text, index) => [`nodes/p${index}.yml`, text])),
      "nodes/n.yml": `pillars:\n  q: $[ ${query} ]`,
      ...more,
    });
  const WEB = "exports: {role: web, net: {address: 1}}";

  test.each([
    ["exports:net:adress", "error", 'did you mean "net:address"?'],
    ["if exports:Role == web", "error", 'did you mean "role"?'],
    ["if exports:role == web or exports:rol == db", "error", 'did you mean "role"?'],
    ["exports:zone", "warning", "the query gives nothing until one does"],
  ])("%s names an export that no node has", (query, severity, help) => {
    const { diagnostics, faults } = ask(query, ["", WEB]);
    expect([faults, diagnostics[0].help]).toEqual([[`${severity} unknown-export nodes/n.yml:2`], help]);
  });

  test("may name an export that only another environment has", () => {
    expect(ask("exports:roles", [WEB, "environment: dev\nexports: {roles: 1}"])).toMatchObject({
      pillars: { q: {} },
      faults: [],
    });
  });

  test.each([
    ["a pillar that no export needs", "exports: {role: db}\npillars: {a: $<nothing>}"],
    ["an export of a node that fails the test", "exports: {role: db, net: $<nothing>}"],
    ["an export that it does not read", "exports: {role: db, other: $<nothing>, $<a>: 1}\npillars: {a: 1}"],
    ["a node of another environment", "environment: dev\nclasses: [gone]"],
  ])("is not failed by a slip in %s", (_, peer) => {
    const { pillars, faults } = ask("exports:net if exports:role == web", [WEB, peer]);
    expect([pillars?.q, faults]).toEqual([{ p0: { address: 1 } }, []]);
  });

  test.each([
    ["class-not-found", "classes: [wbe]"],
    ["unknown-key", "export: {role: web}"],
    ["unresolved-reference", "exports: {role: web, net: $<nothing>}"],
    ["reference-in-key", "exports: {role: web, net: {$<a>: 1}}\npillars: {a: 1}"],
  ])("is failed by %s where it could lose or change a peer", (code, peer) => {
    expect(ask("exports:net if exports:role == web", [WEB, peer]).faults).toEqual([`error ${code} nodes/p1.yml:1`]);
  });

  test("does not lose a peer whose missing class was to set its environment", () => {
    const asker = { "nodes/n.yml": "environment: prod\npillars:\n  q: $[ exports:role ]" };
    expect(ask("", [`classes: [prdo]\n${WEB}`], asker).faults).toEqual(["error class-not-found nodes/p0.yml:1"]);
  });

  test("in an export that a query reads is a cycle", () => {
    expect(ask("exports:a", ["exports:\n  a: $[ exports:a ]"]).faults).toEqual(["error query-cycle nodes/p0.yml:2"]);
  });
});
