import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../support/seeded.js";
import { tempFolder, writeFiles } from "../../support/trees.js";
import { MINIONS, plainTrees } from "./generate.js";
import { compareWithSalt } from "./oracle.js";

test("generated trees give what Salt's own compiler gives, in the same order", { timeout: 600_000 }, () => {
  const folder = tempFolder();
  const trees = new Map(fc.sample(plainTrees, seeded(60)).map((files, index) => [join(folder, String(index)), files]));
  for (const [root, files] of trees) writeFiles(root, files);
  const compared = compareWithSalt([...trees.keys()].map((root) => ({ root, minions: MINIONS })));
  for (const { site, id, salt, ours } of compared) {
    const story = JSON.stringify({ id, salt: salt.error, ours: ours.error, files: trees.get(site.root) }, null, 1);
    expect(ours.pillar, story).toBe(salt.pillar);
  }
  // A generator whose trees mostly fail, or come out empty, would prove little.
  const filled = compared.filter(({ salt }) => (salt.pillar?.length ?? 0) > 40);
  expect(filled.length).toBeGreaterThan(compared.length / 2);
});
