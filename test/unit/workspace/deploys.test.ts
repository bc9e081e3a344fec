import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { toPlain } from "../../../src/base/values/plain.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { makeTree, writeFiles } from "../../support/trees.js";

const BEFORE = {
  "nodes/n.yml": "classes: [a, b, !optional 'g.*']\n",
  "classes/a.yml": "pillars: {a: old}\n",
  "classes/b.yml": "pillars: {b: old{% include 'parts/more.txt' ignore missing %} }\n",
  "classes/g/c.yml": "pillars: {c: old}\n",
  "classes/parts/more.txt": "er",
};
const OLD = { a: "old", b: "older", c: "old" };

const pillarsOf = (request) => toPlain(request.resolve("n").pillars);

afterEach(() => vi.restoreAllMocks());

/** Makes the workspace's waits pass at once, on a clock that only they move on. `during` is told of each. */
function fakeWaits(during = () => {}) {
  const start = Date.now();
  const clock = { ahead: 0, waits: 0 };
  vi.spyOn(Date, "now").mockImplementation(() => start + clock.ahead);
  vi.spyOn(Atomics, "wait").mockImplementation((_array, _index, _value, milliseconds) => {
    clock.ahead += milliseconds;
    during(++clock.waits);
    return "timed-out";
  });
  return clock;
}

/** Waits for the file system's clock to move on, so that the next change has a time of its own. */
function awaitTick() {
  for (const start = performance.now(); performance.now() - start < 12; );
}

/** A workspace that has seen the tree quiet. `deploy` then happens in what it takes for the present. */
function warmWorkspace(during) {
  const root = makeTree(BEFORE);
  const workspace = openWorkspace({ root });
  fakeWaits();
  expect(workspace.whenQuiet({}, pillarsOf)).toEqual(OLD);
  vi.restoreAllMocks();
  awaitTick();
  return { root, workspace, clock: fakeWaits((waits) => during?.(root, waits)) };
}

test("a quiet tree is resolved once, with no wait", () => {
  const { workspace, clock } = warmWorkspace();
  const work = vi.fn(pillarsOf);
  expect(workspace.whenQuiet({}, work)).toEqual(OLD);
  expect([work.mock.calls.length, clock.waits]).toEqual([1, 0]);
});

test.each([
  ["a class is gone", "classes/a.yml", null],
  ["a class is half written", "classes/a.yml", "pillars:"],
  ["a class is cut in a fault", "classes/a.yml", "pillars: {a"],
  ["the node is gone", "nodes/n.yml", null],
  ["a glob's folder is gone", "classes/g", null],
  ["an optional include is gone", "classes/parts/more.txt", null],
  ["the classes folder is gone", "classes", null],
])("while %s, a request waits for the rest of the deploy", (_, path, text) => {
  const after = { ...BEFORE, "classes/g/c.yml": "pillars: {c: new}\n" };
  const { root, workspace } = warmWorkspace((folder, waits) => waits === 1 && writeFiles(folder, after));
  if (text === null) rmSync(join(root, path), { recursive: true });
  else writeFiles(root, { [path]: text });
  expect(workspace.whenQuiet({}, pillarsOf)).toEqual({ ...OLD, c: "new" });
});

test("a checkout that holds git's lock is waited for, and fails the request if it never ends", () => {
  const { root, workspace } = warmWorkspace();
  writeFiles(root, { ".git/index.lock": "", "classes/a.yml": "pillars: {a: new}\n" });
  expect(() => workspace.whenQuiet({}, pillarsOf, 3000)).toThrow(
    /error\[tree-changing\].*\.git\/index\.lock is still there/,
  );
  rmSync(join(root, ".git/index.lock"));
  expect(workspace.whenQuiet({}, pillarsOf)).toEqual({ ...OLD, a: "new" });
});

test("a lock that git took after the last edit, as `git commit` does, holds nothing up", () => {
  const { root, workspace } = warmWorkspace();
  writeFiles(root, { ".git/HEAD": "", "classes/a.yml": "pillars: {a: new}\n" });
  awaitTick();
  writeFiles(root, { ".git/index.lock": "" });
  expect(workspace.whenQuiet({}, pillarsOf)).toEqual({ ...OLD, a: "new" });
});

test("a tree that does not come to rest fails the request, though the request reads none of what changes", () => {
  const { root, workspace } = warmWorkspace((folder, waits) => {
    awaitTick();
    writeFiles(folder, { "classes/unused.yml": `pillars: {a: ${waits}}` });
  });
  writeFiles(root, { "classes/a.yml": "pillars: {a: new}\n" });
  expect(() => workspace.whenQuiet({}, pillarsOf, 300)).toThrow("error[tree-changing]");
});

test("a command runs again when a folder of old files is swapped in under it, and never waits", () => {
  const root = makeTree({ ...BEFORE, "next/a.yml": "pillars: {a: new}", "next/b.yml": "pillars: {b: new}" });
  writeFiles(root, { "classes/a.yml": "{% do salt['deploy.now']() %}pillars: {a: old}" });
  const clock = fakeWaits();
  const salt = () => {
    renameSync(join(root, "classes"), join(root, "last"));
    renameSync(join(root, "next"), join(root, "classes"));
    return null;
  };
  expect(openWorkspace({ root }).read({ inputsOf: () => ({ salt }) }, pillarsOf)).toEqual({ a: "new", b: "new" });
  expect(clock.waits).toBe(0);
});

test("a command gives up on a tree that changes under every run", () => {
  const root = makeTree(BEFORE);
  let runs = 0;
  const work = (request) => {
    pillarsOf(request);
    writeFiles(root, { "classes/a.yml": `pillars: {a: ${"x".repeat(++runs)}}` });
  };
  expect(() => openWorkspace({ root }).read({}, work)).toThrow(/tree-changing.*classes\/a\.yml/);
});
