import { mkdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toPlain } from "../../../src/base/values/plain.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeTree, writeFiles } from "../../support/trees.js";

/** `ask` gives the balancer's answer, and the other nodes that were walked for it. */
function warmFleet(more = {}) {
  const root = makeTree({
    "classes/web.yml": "exports: {at: '$<at>:80'}",
    "nodes/lb.yml": "pillars:\n  all: $[ exports:at ]",
    "nodes/a.yml": "classes: [web]\npillars: {at: one}",
    "nodes/b.yml": "classes: [web]\npillars: {at: two}",
    "nodes/db.yml": "exports: {at: db}",
    ...more,
  });
  const workspace = openWorkspace({ root });
  const ask = (inputsVersion = "same") => {
    const walked = new Set();
    const inputsOf = (id) => walked.add(id) && {};
    const { pillars } = workspace.request({ inputsOf, inputsVersion: () => inputsVersion }).resolve("lb");
    walked.delete("lb");
    return { all: toPlain(pillars.get("all")), walked: [...walked] };
  };
  ask();
  return { root, ask };
}

const ALL = { a: "one:80", b: "two:80", db: "db" };

test("only the exports that an edit reaches are worked out again", () => {
  const { root, ask } = warmFleet();
  expect(ask()).toEqual({ all: ALL, walked: [] });
  writeFiles(root, { "nodes/b.yml": "classes: [web]\npillars: {at: new}" });
  expect(ask()).toEqual({ all: { ...ALL, b: "new:80" }, walked: ["b"] });
  writeFiles(root, { "classes/web.yml": "exports: {at: '$<at>:81'}" });
  expect(ask()).toEqual({ all: { a: "one:81", b: "new:81", db: "db" }, walked: ["a", "b"] });
});

test("a node that comes, moves or goes leaves the others as they were", () => {
  const { root, ask } = warmFleet();
  writeFiles(root, { "nodes/c.yml": "exports: {at: c}" });
  expect(ask()).toEqual({ all: { ...ALL, c: "c" }, walked: ["c"] });
  mkdirSync(join(root, "nodes/old"));
  renameSync(join(root, "nodes/c.yml"), join(root, "nodes/old/c.yml"));
  expect(ask()).toEqual({ all: { ...ALL, c: "c" }, walked: ["c"] });
  writeFiles(root, { "nodes/c.yml": "" });
  expect(ask).toThrow("duplicate-node");
  rmSync(join(root, "nodes/c.yml"));
  rmSync(join(root, "nodes/old/c.yml"));
  expect(ask()).toEqual({ all: ALL, walked: [] });
});

test("other inputs cost only the nodes that have a template", () => {
  const { ask } = warmFleet({ "nodes/t.yml": "exports: {at: {{ grains.get('at', 't') }} }" });
  expect([ask().walked, ask("other").walked]).toEqual([[], ["t"]]);
});

test("an export that reads the clock is never kept", async () => {
  const { ask } = warmFleet({ "nodes/t.yml": "exports: {at: '{{ none | strftime(\"%s.%f\") }}' }" });
  const first = ask();
  await new Promise((resolve) => setTimeout(resolve, 5));
  expect(first.walked).toEqual(["t"]);
  expect(ask().all.t).not.toBe(first.all.t);
});
