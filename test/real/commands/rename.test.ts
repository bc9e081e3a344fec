import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { makeTree, run } from "../../support/trees.js";

const NODE = "pillars: {port: 1, password: hunter2hunter2, copy: $<port>}";

test("a dry run writes nothing, and its JSON hides what reports hide", () => {
  const root = makeTree({ "nodes/n.yml": NODE });
  const { status, stdout, stderr } = run(root, ["rename", "port", "listen", "--dry-run", "--output", "json"]);
  expect({ status, edits: JSON.parse(stdout).edits.length }).toEqual({ status: 0, edits: 2 });
  expect(stdout).not.toContain("hunter2");
  expect(stderr).toContain("warning[unsafe-rename]: no states were renamed or checked");
  expect(readFileSync(join(root, "nodes/n.yml"), "utf8")).toBe(NODE);
});

test("a refusal fails the command, and --allow-unknown lifts one that is only a doubt", () => {
  const root = makeTree({ "nodes/n.yml": NODE, "classes/a.yml": "pillars: {a: '${p${x}}'}" });
  expect(run(root, ["rename", "port", "listen"])).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining("classes/a.yml:1:17"),
  });
  expect(run(root, ["rename", "port", "listen", "--allow-unknown"]).status).toBe(0);
  expect(run(root, ["resolve", "n", "--key", "listen"]).stdout).toBe("1\n");
});

test("a revision takes only a dry run", () => {
  expect(run(makeTree({}), ["rename", "a", "b", "--rev", "HEAD"])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("--rev needs --dry-run"),
  });
});
