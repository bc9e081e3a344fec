import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { PROJECT, runPython } from "../../support/python.js";
import { writeFiles } from "../../support/trees.js";
import { slsRenderer } from "../../unit/template/support.js";
import { OF_FILE_ROOTS, OF_THE_MASTER, ROOTS, TREE } from "./tree-calls.js";

const root = realpathSync(mkdtempSync(join(tmpdir(), "pillarclass-")));
afterAll(() => rmSync(root, { recursive: true, force: true }));

const absolute = (roots) =>
  Object.fromEntries(Object.keys(roots).map((name) => [name, roots[name].map((path) => join(root, path))]));
const opts = { pillar_roots: absolute(ROOTS.pillar_roots), file_roots: absolute(ROOTS.file_roots) };
const KINDS = [
  { kind: "pillars", style: "pillar", folders: ROOTS.pillar_roots.base, calls: [...OF_FILE_ROOTS, ...OF_THE_MASTER] },
  { kind: "states", style: "state", folders: ROOTS.file_roots.base, calls: OF_FILE_ROOTS },
] as const;

writeFiles(root, TREE);
for (const { folders, calls } of KINDS) {
  for (const [index, call] of calls.entries()) {
    const text = `value: {{ (${call.replace(/^! /, "").replaceAll("ROOT", root)}) | tojson }}\n`;
    writeFiles(root, { [`${folders[0]}/case${index}.sls`]: text });
  }
}

describe.each(["salt", "salt-3006"])("%s", (environment) => {
  let salt: Record<string, unknown[]>;
  beforeAll(() => {
    const names = Object.fromEntries(KINDS.map(({ kind, calls }) => [kind, calls.map((_, index) => `case${index}`)]));
    salt = JSON.parse(
      runPython(environment, join(PROJECT, "test/real/salt-templates/tree_peer.py"), { opts, ...names }),
    );
  });

  describe.each(KINDS)("in $kind", ({ kind, style, folders, calls }) => {
    const render = slsRenderer(root, { style, folders, world: { __opts__: opts, __grains__: { os: "Debian" } } });

    test.each(calls.map((call, index) => [call, index] as const))("%s", (call, index) => {
      const file = render(`case${index}`);
      const theirs = salt[kind][index];
      if (call.startsWith("! ")) expect([file.faults.length, theirs]).toEqual([1, { error: expect.any(String) }]);
      else expect(file.faults.length > 0 ? file.diagnostics[0].message : file.plain()).toEqual(theirs);
    });
  });
});
