import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toPlain } from "../../../../src/base/values/plain.js";
import { openWorkspace } from "../../../../src/workspace/workspace.js";
import { makeTree } from "../../../support/trees.js";

const attempt = (files, id = "n", options = {}) =>
  openWorkspace({ root: makeTree(files) })
    .request(options)
    .attempt(id);

test("a folder whose name is not UTF-8 is read", () => {
  const root = makeTree({});
  const folder = Buffer.concat([Buffer.from(join(root, "nodes/caf")), Buffer.of(0xe9)]);
  mkdirSync(folder);
  writeFileSync(Buffer.concat([folder, Buffer.from("/né.yml")]), "pillars: {a: 1}");
  expect(toPlain(openWorkspace({ root }).request().resolve("né").pillars)).toEqual({ a: 1 });
});

test.each(["web.*", "web.am?", "web.[a]ms", "web.${word}", "web.$<word>"])("the id %s picks no other class", (id) => {
  const files = {
    "pillarclass.yml": "node_patterns: {'/^web\\.(.+)$/': [base, 'sites.\\1']}",
    "classes/base.yml": "pillars: {word: ams}",
    "classes/sites/ams.yml": "pillars: {secret: 1}",
  };
  const { resolution, diagnostics } = attempt(files, id);
  expect(resolution.hierarchy.classes).toEqual(["base"]);
  expect(diagnostics.map(({ message }) => message)).toEqual([`there is no class "sites.${id.slice(4)}"`]);
});

test("a pattern's own glob still acts beside what it captured", () => {
  const files = { "pillarclass.yml": "node_patterns: {'/^web\\.(.+)$/': ['\\1.*']}", "classes/ams/a.yml": "" };
  expect(attempt(files, "web.ams").node.classes).toEqual(["ams.a"]);
});

test("an empty glob gets a suggestion", () => {
  const files = { "nodes/n.yml": "classes: [rolse.*]", "classes/roles/web.yml": "" };
  expect(attempt(files).diagnostics).toMatchObject([
    { severity: "error", code: "empty-glob", help: 'did you mean "roles.*"?' },
  ]);
});

test("a minion whose file lacks its domain is told so", () => {
  const [{ help }] = attempt({ "nodes/web01.yml": "" }, "web01.example.com").diagnostics;
  expect(help).toContain("rename nodes/web01.yml to web01.example.com.yml");
});

test("Kapitan's layout gets a message that names nodes_dir", () => {
  const root = makeTree({ "k/classes/a.yml": "", "k/targets/n.yml": "" });
  expect(() =>
    openWorkspace({ root: join(root, "k") })
      .request()
      .resolve("n"),
  ).toThrow("nodes_dir: targets");
});

const TWO_ROOTS = { "pillarclass.yml": "classes_dir: [classes, library]", "nodes/n.yml": "classes: [base.ssh]" };

test("a class in an earlier root shadows its namesakes, with no warning", () => {
  const request = openWorkspace({
    root: makeTree({ ...TWO_ROOTS, "classes/base.ssh.yml": "", "library/base/ssh/init.yml": "" }),
  }).request();
  expect(request.resolve("n").warnings).toEqual([]);
  expect(request.tree.classes.all().found.map(({ path }) => path)).toEqual(["classes/base.ssh.yml"]);
  expect(request.tree.classes.shadowed("base.ssh").map(({ path }) => path)).toEqual(["library/base/ssh/init.yml"]);
});

test("a later root does not stand in for a folder that cannot be read", () => {
  const root = makeTree({ ...TWO_ROOTS, "library/base/ssh.yml": "" });
  symlinkSync("nowhere", join(root, "classes/base"));
  expect(() => openWorkspace({ root }).request().resolve("n")).toThrow("classes/base is a link to nothing");
});

test("every root must exist", () => {
  expect(() => openWorkspace({ root: makeTree(TWO_ROOTS) }).request()).toThrow('it has no folder "library"');
});
