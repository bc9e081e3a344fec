import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { seeded } from "../../support/seeded.js";
import { makeTree, tempFolder } from "../../support/trees.js";
import { MINION, stateTrees } from "./generate.js";
import { compareWithSalt } from "./oracle.js";

test("generated state trees give Salt's high data, low data and files, or fail where it fails", {
  timeout: 600_000,
}, () => {
  const folder = tempFolder();
  const trees = fc.sample(stateTrees, seeded(120));
  const sites = trees.map(({ files, settings }, index) => ({
    ...MINION,
    settings,
    root: makeTree(files, join(folder, String(index))),
  }));
  const compared = compareWithSalt(sites);
  for (const [index, outcomes] of compared.entries()) {
    for (const { what, ours, salt } of outcomes) {
      const files = Object.entries(trees[index].files).map(([path, text]) => `--- ${path}\n${text}`);
      expect(ours.value, [what, `Salt: ${salt.error}`, `ours: ${ours.error}`, ...files].join("\n")).toEqual(salt.value);
    }
  }
  // A generator whose trees all fail, or never do, would prove little.
  const sound = compared.filter(([, low]) => low.salt.error === undefined);
  expect(sound.length).toBeGreaterThan(compared.length * 0.4);
  expect(sound.length).toBeLessThan(compared.length * 0.9);
  expect(sound.flat().filter(({ what }) => what.startsWith("/")).length).toBeGreaterThan(compared.length / 10);
});
