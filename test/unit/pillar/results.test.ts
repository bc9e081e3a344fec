import { rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { lookupOf } from "../../../src/base/values/lookup.js";
import { fromPlain, toPlain } from "../../../src/base/values/plain.js";
import { pythonRepr } from "../../../src/base/values/python.js";
import type { ValueMap } from "../../../src/base/values/value.js";
import { mergeWithHost } from "../../../src/pillar/host.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { HABITS } from "../../real/salt-pillar/habits.js";
import { plainTree, writeFiles } from "../../support/trees.js";
import { top } from "./support.js";

const map = (plain: object) => fromPlain(plain) as ValueMap;

test.each(HABITS)("%s", (_title, files, pillar) => {
  const workspace = openWorkspace({ root: plainTree(files) });
  // The second answer shows whether the first changed anything that is kept.
  for (const _ of [1, 2]) expect(pythonRepr(workspace.request().resolve("n").extPillar())).toBe(pillar);
});

test("one minion's merges do not show in another's pillar", () => {
  const files = { "top.sls": "base: {'*': [a], one: [b]}\n", "a.sls": "x: &x {k: 1}\ny: *x\n", "b.sls": "x: {j: 2}\n" };
  const request = openWorkspace({ root: plainTree(files) }).request();
  request.resolve("one");
  expect(toPlain(request.resolve("two").pillars)).toEqual({ x: { k: 1 }, y: { k: 1 } });
});

test("as on 3008, what a template puts into `pillar` stays in the result, for that minion alone", () => {
  const text = "{% if grains.id == 'one' %}{% do pillar.update({'p': 1}) %}{% endif %}a: 1\n";
  const request = openWorkspace({ root: plainTree({ "top.sls": top("a"), "a.sls": text }) }).request();
  const pillars = ["one", "two", "one"].map((id) => pythonRepr(request.resolve(id).pillars));
  expect(pillars).toEqual(["{'p': 1, 'a': 1}", "{'a': 1}", "{'p': 1, 'a': 1}"]);
});

test("every edit shows in the next request", () => {
  const root = plainTree({ "top.sls": top("a", "users.*"), "a/init.sls": "v: init\n", "users/al.sls": "al: 1\n" });
  const workspace = openWorkspace({ root: root });
  const pillar = () => toPlain(workspace.request().resolve("n").pillars);
  expect(pillar()).toEqual({ v: "init", al: 1 });
  writeFiles(root, {
    "a.sls": "{% import_yaml 'v.yml' as v %}\nv: {{ v }}\n",
    "v.yml": "1\n",
    "users/new/bo.sls": "bo: 1\n",
  });
  expect(pillar()).toEqual({ v: 1, al: 1, bo: 1 });
  writeFiles(root, { "v.yml": "2\n" });
  rmSync(join(root, "users/al.sls"));
  expect(pillar()).toEqual({ v: 2, bo: 1 });
  writeFiles(root, { "top.sls": top("a") });
  expect(pillar()).toEqual({ v: 2 });
});

test("a template cannot import from outside the tree", () => {
  const folder = plainTree({
    "outside.yml": "1\n",
    "tree/top.sls": "base: {dots: [dots], link: [link]}\n",
    "tree/dots.sls": "v: {% include '../outside.yml' %}\n",
    "tree/link.sls": "v: {% include 'link.yml' %}\n",
  });
  symlinkSync("../outside.yml", join(folder, "tree/link.yml"));
  const request = openWorkspace({ root: join(folder, "tree") }).request();
  for (const id of ["dots", "link"]) expect(() => request.resolve(id)).toThrow(/error\[template\]/);
});

describe("environments", () => {
  const files = {
    "pillarclass.yml": "pillar_roots: {base: [base], __env__: [envs/__env__]}\n",
    "base/top.sls": top("a"),
    "base/a.sls": "v: base\n",
    "envs/dev/top.sls": "{{ saltenv }}: {'*': [a]}\n",
    "envs/dev/a.sls": "v: {{ saltenv }}\n",
  };
  const asking = (pillarenv: string) => ({ opts: lookupOf(map({ pillarenv })) });

  test("the minion's pillarenv picks one", () => {
    const request = openWorkspace({ root: plainTree(files) }).request();
    expect(toPlain(request.resolve("n").pillars)).toEqual({ v: "base" });
    expect(toPlain(request.resolve("n", asking("dev")).pillars)).toEqual({ v: "dev" });
  });

  test.each(["../base", "a/b", "..", "absent"])("the pillarenv %s is not found", (name) => {
    const request = openWorkspace({ root: plainTree(files) }).request();
    expect(() => request.resolve("n", asking(name))).toThrow(/environment-not-found/);
  });
});

test("a root with classes is no plain pillar, unless it says so", () => {
  const root = plainTree({ "top.sls": top("a"), "classes/a.yml": "" });
  expect(openWorkspace({ root: root }).request().settings.dialect).toBe("saltclass");
  writeFiles(root, { "pillarclass.yml": "dialect: pillar\n" });
  expect(openWorkspace({ root: root }).request().settings.dialect).toBe("pillar");
});

test.each([
  ["", { m: { a: 1, l: [2] } }],
  ["pillar_merge_lists: true", { m: { a: 1, l: [1, 2] } }],
  ["pillar_source_merging_strategy: overwrite", { m: { l: [2] } }],
])("an external pillar merges over the host's under the settings %j", (settings, merged) => {
  const request = openWorkspace({ root: plainTree({ "top.sls": "", "pillarclass.yml": settings }) }).request();
  const host = map({ m: { a: 1, l: [1] } });
  expect(toPlain(mergeWithHost(request.settings, host, map({ m: { l: [2] } })))).toEqual(merged);
  expect(toPlain(host)).toEqual({ m: { a: 1, l: [1] } });
});
