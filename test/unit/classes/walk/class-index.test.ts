import { expect, test } from "vitest";
import { openWorkspace } from "../../../../src/workspace/workspace.js";
import { makeTree } from "../../../support/trees.js";

test("of two files that mix dots and folders, the one that is no init wins", () => {
  const root = makeTree({
    "pillarclass.yml": "rules: {ambiguous-class: 'off'}",
    "classes/a.b.c.init.yml": "pillars: {from: init}",
    "classes/a/b.c.yml": "pillars: {from: file}",
    "nodes/n.yml": "classes: [a.b.c]",
  });
  expect(openWorkspace({ root }).request().resolve("n").pillars.get("from")).toBe("file");
});
