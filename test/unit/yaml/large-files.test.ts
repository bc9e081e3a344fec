import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";
import { CLI, makeTree } from "../../support/trees.js";

/** With the heap that Salt's engine has. */
function resolve(pillars) {
  const root = makeTree({ "nodes/n.yml": `pillars:\n${pillars}` });
  const args = ["--max-old-space-size=1024", CLI, "resolve", "n", "--root", root, "--key", "last"];
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: "utf8" });
  return { status, stdout, error: stderr.split("\n", 1)[0] };
}

const LONG_LIST = `  list: [${"abc,".repeat(1_900_000)}]\n`;

test("a flow list of 7.6 MB resolves", () => {
  expect(resolve(`${LONG_LIST}  last: 1\n`)).toEqual({ status: 0, stdout: "1\n", error: "" });
});

test.each([
  ["the same list before an error", `${LONG_LIST}  last: [\n`, "tokens"],
  ["millions of empty dictionaries", `  list: [${"{},".repeat(2_500_000)}]\n`, "more than 500000"],
])("%s is past a limit, and aborts nothing", (_, pillars, words) => {
  const { status, error } = resolve(pillars);
  expect(status).toBe(1);
  expect(error).toMatch(new RegExp(`^error\\[limit-exceeded\\].*${words}`));
});
