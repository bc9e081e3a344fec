import { expect, test } from "vitest";
import { contentOf } from "../../../../src/base/values/opacity.js";
import { toPlain } from "../../../../src/base/values/plain.js";
import { attempt, REPORT } from "../support.js";
import { fold } from "./support.js";

const HIDDEN = "(hidden)";
const BLOCK = "-----BEGIN PGP MESSAGE-----\n\nAAAA\n-----END PGP MESSAGE-----";

test.each([
  ["a value, and what is built from it", ["a: !secret 5, b: $<a>, c: x$<a>"], { a: HIDDEN, b: HIDDEN, c: HIDDEN }],
  ["a map, but not its keys", ["a: !secret {x: [1], y: null}"], { a: { x: [HIDDEN], y: null } }],
  ["its own part of a merge", ["a: {x: 1}", "a: !secret {y: 2}"], { a: { x: 1, y: HIDDEN } }],
  ["what a reference gives", ["m: {x: 1}, a: !secret $<m>", "a: {y: 2}"], { m: { x: 1 }, a: { x: HIDDEN, y: 2 } }],
  ["a path through such a reference", ["m: {x: 1}, a: !secret $<m>, b: $<a:x>"], { a: { x: HIDDEN }, b: HIDDEN }],
  ["a default", ["a: !secret $<no ?? 1>"], { a: HIDDEN }],
  ["an alias of something inside it", ["a: !secret {x: &p pw, y: &m [pw]}, b: *p, c: *m"], { b: HIDDEN, c: [HIDDEN] }],
])("!secret hides %s, and changes no value", (_, layers, expected) => {
  const report = fold(layers, { forReport: true });
  const unmarked = fold(layers.map((layer) => layer.replaceAll("!secret", ""))).plain;
  expect(report.plain).toMatchObject(expected);
  expect([toPlain(contentOf(report.value)), fold(layers).plain]).toEqual([unmarked, unmarked]);
});

test("a map inside text is a secret if any of it is", () => {
  const { value } = fold(['m: {x: !secret pw}, a: "is ${m}"'], { reclass: {}, forReport: true });
  expect(value.get("a")).toMatchObject({ reason: "secret", content: "is {'x': 'pw'}" });
});

test("with no keydir a PGP message passes through, and a report calls it encrypted", () => {
  const layers = [`a: ${JSON.stringify(`${BLOCK}\n`)}, b: $<a>, c: x$<a>y`];
  expect(fold(layers).plain).toEqual({ a: `${BLOCK}\n`, b: `${BLOCK}\n`, c: `x${BLOCK}y` });
  expect(fold(layers, { forReport: true }).value.get("c")).toMatchObject({
    reason: "encrypted",
    content: `x${BLOCK}y`,
  });
});

test("!vault is for Ansible alone, and merges as a scalar", () => {
  const layers = ["a: {x: 1}", "a: !vault cipher, b: $<a>"];
  expect(fold(layers, { ansibleTags: true }).value.get("b")).toMatchObject({ reason: "encrypted", content: "cipher" });
  expect(fold(layers, { forReport: true }).plain).toEqual({ a: "(encrypted)", b: "(encrypted)" });
  expect(() => fold(layers)).toThrow("error[decrypt]: only Ansible can open a !vault value at 2:1:21");
  expect(fold(["a: !vault cipher", "a: 1"]).plain).toEqual({ a: 1 });
  expect(fold(["a: !vault cipher, b: x$<a>"], { ansibleTags: true }).faults).toEqual(["reference-type in 1"]);
});

test("gpg is told of every message that the node will need, and of none that is overridden", () => {
  const message = (name) => JSON.stringify(BLOCK.replace("AAAA", name));
  const told = new Set();
  const keys = {
    decryptsPgp: true,
    pgp(text, _position, others) {
      for (const other of others()) told.add(other.split("\n")[2]);
      return text.replace(/-----BEGIN.*\n\n(.*)\n.*MESSAGE-----/, "$1").replace(/\n+$/, "");
    },
  };
  const { pillars } = attempt(
    {
      "classes/c.yml": `pillars: {a: ${message("old")}, m: {} }`,
      "nodes/n.yml": `classes: [c]\npillars: {a: 1, l: [${message("one")}], r: !replace ${message("two")}, m: ${message("three")} }`,
    },
    { keys },
  );
  expect([pillars, [...told].sort()]).toEqual([{ a: 1, l: ["one"], r: "two", m: "three" }, ["one", "three", "two"]]);
});

test("a template sees references as written, and what a secret holds stays data when it is printed", () => {
  const files = {
    "nodes/n.yml": "classes: [a, b]\npillars: {host: db, o: no}",
    "classes/a.yml": "pillars: {one: !secret 'p$<', two: !secret 'p$<o', at: $<host>, hid: !secret $<host>}",
    "classes/b.yml":
      "pillars:\n  both: '$<host> {{ pillar.two }}> {{ pillar.one }}o> {{ pillar.two }}>'\n  seen: {{ pillar.at | length }}\n  copy: {{ pillar.hid }}",
  };
  expect(attempt(files).pillars).toMatchObject({ both: "db p$<o> p$<o> p$<o>", seen: 7, copy: "db" });
  expect(attempt(files, REPORT).pillars).toMatchObject({ both: "(hidden)", seen: 7, copy: "(hidden)" });
});
