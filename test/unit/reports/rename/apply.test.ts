import { chmodSync, existsSync, readFileSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTree } from "../../../../src/index.js";
import { applyRename } from "../../../../src/reports/rename/apply.js";
import { makeTree } from "../../../support/trees.js";
import { filesIn } from "./support.js";

const FILES = {
  "classes/old/a.yml": "pillars: {a: 1}",
  "nodes/m.yml": "classes: [old.a]",
  "nodes/n.yml": "classes: [old.a]",
};

test("a file keeps its mode, and a link stays one, with its file edited once", () => {
  const root = makeTree({ "shared.yml": "pillars: {a: 1, b: $<a>}" });
  chmodSync(join(root, "shared.yml"), 0o750);
  for (const id of ["m", "n"]) symlinkSync("../shared.yml", join(root, `nodes/${id}.yml`));
  expect(openTree(root).rename("a", "long").edits).toHaveLength(2);
  expect(readFileSync(join(root, "shared.yml"), "utf8")).toBe("pillars: {long: 1, b: $<long>}");
  expect(statSync(join(root, "shared.yml")).mode & 0o777).toBe(0o750);
  expect(readlinkSync(join(root, "nodes/m.yml"))).toBe("../shared.yml");
});

test("a class that is a link moves as one, and one that a link leads to stays", () => {
  const root = makeTree({ ...FILES, "classes/b.yml": "classes: [link]" });
  symlinkSync("old/a.yml", join(root, "classes/link.yml"));
  const tree = openTree(root);
  expect(() => tree.renameClass("old.a", "old.b")).toThrow("would lead to nothing at classes/link.yml");
  expect(() => tree.renameClass("link", "old.link")).toThrow("a link cannot move to another folder");
  tree.renameClass("link", "other");
  expect(readlinkSync(join(root, "classes/other.yml"))).toBe("old/a.yml");
});

test("the folder that a class leaves empty goes, and a dry run changes nothing", () => {
  const root = makeTree(FILES);
  const plan = openTree(root).renameClass("old.a", "new.a", { dryRun: true });
  expect(filesIn(root)).toEqual(FILES);
  expect(openTree(root).renameClass("old.a", "new.a")).toEqual(plan);
  expect(existsSync(join(root, "classes/old"))).toBe(false);
});

test.each([
  ["the last step fails", { "classes/new": "a file" }, "classes/new/a.yml cannot be written"],
  ["the new file has come since", { "classes/new/a.yml": "" }, "tree-changing"],
  ["a file has changed since", { "nodes/n.yml": "\nclasses: [old.a]" }, "tree-changing"],
])("nothing is left half done when %s", (_, later, message) => {
  const root = makeTree(FILES);
  const plan = openTree(root).renameClass("old.a", "new.a", { dryRun: true });
  makeTree(later, root);
  expect(() => applyRename(root, plan)).toThrow(message);
  expect(filesIn(root)).toEqual({ ...FILES, ...later });
});
