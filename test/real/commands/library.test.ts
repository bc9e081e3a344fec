import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openTree } from "../../../src/index.js";
import { PROJECT } from "../../support/python.js";
import { run, writeFiles } from "../../support/trees.js";
import { fleet, repository } from "./support.js";

const CALLS = [
  [["explain", "one", "x"], (tree) => tree.explain("one", "x")],
  [["diff"], (tree) => tree.diff()],
  [["check"], (tree) => tree.check()],
  [["graph"], (tree) => tree.graph()],
  [["nodes"], (tree) => tree.nodes()],
  [["values", "x"], (tree) => tree.values("x")],
  [["find", "x"], (tree) => tree.find("x")],
  [["find", "--class", "a"], (tree) => tree.findClass("a")],
  [["secrets"], (tree) => tree.secrets()],
  [["diff", "--nodes", "one", "two"], (tree) => tree.diffNodes("one", "two")],
] as const;

function vandalise(data) {
  if (typeof data !== "object" || data === null) return;
  for (const key of Object.keys(data)) {
    vandalise(data[key]);
    data[key] = "changed";
  }
}

test.each(CALLS)("%j gives the same data in the library, and it is the caller's to change", (args, call) => {
  const root = repository(fleet("{x: [1]}"));
  writeFiles(root, { "classes/a.yml": "pillars: {x: [1, {y: 2}], token: t}\nclasses: [a]" });
  const printed = JSON.parse(run(root, [...args, "-o", "json"]).stdout);
  const tree = openTree(root);
  expect(call(tree)).toStrictEqual(printed);
  vandalise(call(tree));
  expect(call(tree)).toStrictEqual(printed);
});

test("the manual names every export", () => {
  const read = (path: string) => readFileSync(join(PROJECT, path), "utf8");
  const names = [...read("src/index.ts").matchAll(/\{(.*?)\}/gs)].flatMap(([, list]) =>
    list.match(/\w+(?= *(?:,|$))/gm),
  );
  expect(names).toContain("openTree");
  expect(names.filter((name) => !new RegExp(`[\` ]${name}[\`(]`).test(read("docs/library.md")))).toEqual([]);
});
