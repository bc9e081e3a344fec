import { describe, expect, test } from "vitest";
import { openTree } from "../../../../src/index.js";
import { makeTree, plainTree } from "../../../support/trees.js";

/** Each finding as its code, its lines and its nodes. */
function findings(root, options = {}) {
  return openTree(root)
    .check(options)
    .findings.map(({ code, positions, nodes }) =>
      [code, ...positions.map(({ file, line }) => `${file}:${line}`), nodes.join()].join(" ").trim(),
    );
}

const nodes = (texts) => Object.fromEntries(Object.entries(texts).map(([id, text]) => [`nodes/${id}.yml`, text]));

describe("the setting unique", () => {
  const check = (unique, a, b, more = {}) =>
    findings(makeTree({ "pillarclass.yml": `unique: ${unique}`, ...nodes({ a, b }), ...more }));
  const CLASH = ["duplicate-value nodes/a.yml:1 nodes/b.yml:1 a,b"];

  test.each([
    ["['net:*:ip']", "{net: {eth0: {ip: x}}}", "{net: {eth1: {ip: x}}}", CLASH],
    ["[ips]", "{ips: [x, y]}", "{ips: [z, y]}", CLASH],
    ["[ip]", "{ip: [x]}", "{ip: x}", CLASH],
    ["[uid]", "{uid: 10}", "{uid: '10'}", CLASH],
    ["[at]", "{at: {rack: 1, slot: 2}}", "{at: {slot: 2, rack: 1}}", CLASH],
    ["[pin]", "{pin: !secret x1}", "{pin: x1}", CLASH],
    ["[at]", "{at: {rack: 1, slot: 2}}", "{at: {rack: 1, slot: 3}}", []],
    ["['net:*:ip']", "{net: {eth0: {ip: x}, eth1: {ip: x}}}", "{net: {eth0: {ip: y}}}", []],
    ["[ip, gateway]", "{ip: x, gateway: y}", "{ip: y}", []],
    ["[ip]", "{ip: null}", "{ip: null}", []],
    ["[ip]", "{ip: ''}", "{ip: ''}", []],
    ["[pi]", "{ip: x}", "{ip: y}", ["key-not-found"]],
  ])("%s, over %s and %s", (unique, a, b, expected) => {
    expect(check(unique, `pillars: ${a}`, `pillars: ${b}`)).toEqual(expected);
  });

  test("names the lines that a class's reference leads to", () => {
    const node = "classes: [net]\npillars: {own: x}";
    expect(check("[ip]", node, node, { "classes/net.yml": "pillars: {ip: $<own>}" })).toEqual([
      "duplicate-value nodes/a.yml:2 classes/net.yml:1 nodes/b.yml:2 a,b",
    ]);
  });

  test("two unknown values are no clash", () => {
    const node = "pillars: {ip: {{ salt['site.ip']() }} }";
    expect(check("[ip]", node, node).join()).not.toContain("duplicate-value");
  });

  test("holds in a plain pillar, and prints no value", () => {
    const files = { "pillarclass.yml": "unique: [token]", "top.sls": "base: {'*': [a]}", "a.sls": "token: tr0ub4dor" };
    const report = openTree(plainTree(files)).check({ ids: ["x", "y", "z"] });
    expect(report.findings).toMatchObject([
      { code: "duplicate-value", positions: [{ file: "a.sls" }], nodes: ["x", "y", "z"] },
    ]);
    expect(JSON.stringify(report)).not.toContain("tr0ub4dor");
  });
});

describe("an override that changes nothing", () => {
  const classes = { "classes/a.yml": "pillars: {db: {port: 80}}", "classes/b.yml": "\npillars: {db: {port: 80}}" };
  const check = (texts, more = {}) =>
    findings(makeTree({ ...classes, ...nodes(texts), ...more })).filter((line) => line.startsWith("redundant"));

  test("is noted with both lines", () => {
    expect(check({ m: "classes: [a, b]", n: "classes: [a, b]" })).toEqual([
      "redundant-override classes/b.yml:2 classes/a.yml:1 m,n",
    ]);
  });

  test.each([
    ["has no earlier value", "classes: [b]"],
    ["inherits another", "classes: [a, other, b]"],
    ["is broken", "classes: [a, b]\nstates: x"],
  ])("is not, if one node %s", (_, node) => {
    const other = { "classes/other.yml": "pillars: {db: {port: 81}}" };
    expect(check({ m: "classes: [a, b]", n: node }, other)).toEqual([]);
    expect(check({ m: node, n: "classes: [a, b]" }, other)).toEqual([]);
  });

  test.each([
    ["another type", "{db: {port: '80'}}"],
    ["a tag", "{db: {port: !final 80}}"],
    ["a replaced map", "{db: !replace {port: 80}}"],
    ["a template", "{db: {port: {{ 80 }} } }"],
    ["a reference", "{n: 80, db: {port: $<n>}}"],
  ])("is not, with %s", (_, pillars) => expect(check({ n: `classes: [a]\npillars: ${pillars}` })).toEqual([]));

  test.each(["classes: ['db.${engine}']", "classes: [chooser]"])("is not, where %j reads the value first", (line) => {
    const more = {
      "classes/db/pg.yml": "pillars: {engine: pg}",
      "classes/chooser.yml": "classes: ['db.{{ pillar.engine }}']",
    };
    expect(check({ n: `${line}\npillars: {engine: pg}` }, more)).toEqual([]);
  });

  test("is noted in a plain pillar, unless the later file's value goes elsewhere", () => {
    const files = { "top.sls": "base: {'*': [a, b]}", "a.sls": "port: 80", "b.sls": "port: 80" };
    expect(findings(plainTree(files), { ids: ["m"] })).toEqual(["redundant-override b.sls:1 a.sls:1 m"]);
    const nested = { ...files, "top.sls": "base: {'*': [a, c]}", "c.sls": "include:\n  - b: {key: inner}" };
    expect(findings(plainTree(nested), { ids: ["m"] })).toEqual([]);
  });
});
