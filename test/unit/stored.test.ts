// test/stored/ holds small files that a6298b4 wrote, which is format version 1. They must open whole in every release.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTree } from "../../src/index.js";
import { PROJECT } from "../support/python.js";

const STORED = join(PROJECT, "test/stored");

test("a starter tree gives the pillar that it gave, and passes check", () => {
  const tree = openTree(join(STORED, "starter-tree"));
  expect(tree.resolve("web01").format()).toBe(readFileSync(join(STORED, "starter-tree.web01.yml"), "utf8"));
  expect(tree.check()).toMatchObject({ ok: true, nodes: 1, findings: [] });
});

test.each(["classes", "plain"])("every setting of a %s tree is still read", (kind) => {
  expect(openTree(join(STORED, `${kind}-settings`)).resolve("n").pillars).toEqual({ list: [1, 2] });
});
