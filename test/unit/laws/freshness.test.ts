import { existsSync, mkdirSync, renameSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { toJson } from "../../../src/base/values/json.js";
import { openWorkspace } from "../../../src/workspace/workspace.js";
import { seeded } from "../../support/seeded.js";
import { makeTree, tempFolder, writeFiles } from "../../support/trees.js";

// Each text of a file has the same size, whatever the digit.
const TEXTS = {
  "pillarclass.yml": (digit) => `lists: ${digit % 2 ? "append" : "unique"}\n`,
  "nodes/n.yml": (digit) => `classes: [a.b, "g.*", t, vendor.v]\npillars: {n: ${digit}, l: [0]}\n`,
  "nodes/site/n.yml": (digit) => `classes: [a.b]\npillars: {site: ${digit}}\n`,
  "nodes/site/m.yml": (digit) => `classes: [t, a.b]\npillars: {m: ${digit}, r: "\${k}"}\n`,
  "classes/a.b.yml": (digit) => `pillars: {k: flat${digit}}\n`,
  "classes/a/b.yml": (digit) => `pillars: {k: deep${digit}, l: [0, ${digit}]}\n`,
  "classes/a/b/init.yml": (digit) => `pillars: {k: init${digit}}\n`,
  "classes/g/x.yml": (digit) => `states: [x${digit}]\n`,
  "classes/g/y/init.yml": (digit) => (digit === 0 ? "states: [y0:\n" : `states: [y${digit}]\n`),
  "classes/t.yml": (digit) => `pillars: {t: "${digit}{% include 'part.txt' ignore missing %}"}\n`,
  "classes/part.txt": (digit) => `beside${digit}`,
  "part.txt": (digit) => `root${digit}`,
  "shelf/v.yml": (digit) => `pillars: {v: ${digit}}\n`,
};
const FILES = Object.keys(TEXTS);
const FOLDERS = ["classes/a", "classes/g", "classes/g/y", "nodes/site", "shelf"];
const START = ["nodes/n.yml", "nodes/site/m.yml", "classes/a/b.yml", "classes/g/x.yml", "classes/t.yml", "shelf/v.yml"];

const edit = fc.oneof(
  { weight: 4, arbitrary: fc.record({ write: fc.constantFrom(...FILES), digit: fc.nat(9) }) },
  fc.record({ remove: fc.constantFrom(...FILES, ...FOLDERS) }),
  fc.record({ rename: fc.tuple(fc.constantFrom(...FILES), fc.constantFrom(...FILES)) }),
  fc.record({ rename: fc.tuple(fc.constantFrom(...FOLDERS), fc.constantFrom(...FOLDERS)) }),
  fc.record({ release: fc.constantFrom("one", "two") }),
);

function apply(root, { write, digit, remove, rename, release }) {
  if (write !== undefined) {
    writeFiles(root, { [write]: TEXTS[write](digit) });
    utimesSync(join(root, write), 1000, 1000);
  } else if (remove !== undefined) rmSync(join(root, remove), { recursive: true, force: true });
  else if (release !== undefined) {
    symlinkSync(release, `${root}.next`);
    renameSync(`${root}.next`, root);
  } else {
    const [from, to] = rename.map((path) => join(root, path));
    if (!existsSync(from) || `${to}/`.startsWith(`${from}/`) || from.startsWith(`${to}/`)) return;
    rmSync(to, { recursive: true, force: true });
    mkdirSync(dirname(to), { recursive: true });
    renameSync(from, to);
  }
}

function answers(engine) {
  try {
    const request = engine.request();
    const attempts = ["n", "m"].map((id) => request.attempt(id));
    return [
      request.nodeIds(),
      ...attempts.map(({ node, diagnostics }) => [node && toJson(node.extPillar()), diagnostics]),
    ];
  } catch (error) {
    if (error.name !== "TreeError") throw error;
    return error.diagnostics;
  }
}

/** Waits for the file system's clock to move on, as it has by the time that a real stamp is trusted. */
function awaitTick(folder) {
  const now = () => {
    writeFiles(folder, { tick: "" });
    return statSync(join(folder, "tick")).ctimeMs;
  };
  for (const before = now(); now() === before; );
}

afterEach(() => vi.restoreAllMocks());

test.each([
  ["just now", 0],
  ["long ago", 60_000],
])("Freshness: after any edits, a warm tree answers as a cold one (files written %s)", (_, age) => {
  const realNow = Date.now;
  vi.spyOn(Date, "now").mockImplementation(() => realNow() + age);
  const property = fc.property(fc.array(edit, { minLength: 4, maxLength: 12 }), (edits) => {
    const folder = tempFolder();
    for (const [digit, release] of ["one", "two"].entries()) {
      makeTree(Object.fromEntries(START.map((path) => [path, TEXTS[path](digit + 1)])), join(folder, release));
      symlinkSync("../shelf", join(folder, release, "classes/vendor"));
    }
    const root = join(folder, "current");
    symlinkSync("one", root);
    const warm = openWorkspace({ root });
    answers(warm);
    for (const step of edits) {
      if (age > 0) awaitTick(folder);
      apply(root, step);
      expect(answers(warm)).toEqual(answers(openWorkspace({ root })));
    }
  });
  fc.assert(property, seeded(60));
});
