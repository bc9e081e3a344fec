import { expect, test } from "vitest";
import { contentOf } from "../../../../src/base/values/opacity.js";
import { toPlain } from "../../../../src/base/values/plain.js";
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
