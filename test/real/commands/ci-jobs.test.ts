import { spawnSync } from "node:child_process";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { PROJECT } from "../../support/python.js";
import { CLI, tempFolder } from "../../support/trees.js";
import { commit, fleet, git, repository } from "./support.js";

const read = (...path) => readFileSync(join(...path), "utf8");

function example(file) {
  const blocks = read(PROJECT, "docs/ci.md").split(/^```\w*\n/m);
  return parse(blocks.find((block) => block.startsWith(`# ${file}\n`)));
}

/** A checkout whose last commit is a change, and a way to run a job's line in it. */
function proposal(pillars) {
  const root = commit(repository(fleet("{port: 80}")), fleet(pillars));
  const bin = tempFolder();
  symlinkSync(CLI, join(bin, "pillarclass"));
  const env = {
    PATH: `${bin}:${process.env.PATH}`,
    GITHUB_STEP_SUMMARY: "summary.md",
    CI_MERGE_REQUEST_DIFF_BASE_SHA: git(root, "rev-parse", "HEAD^"),
  };
  return { root, shell: (line) => spawnSync("bash", ["-ec", line], { cwd: root, env, encoding: "utf8" }) };
}

test.each([
  ["{port: 81}", 0, "81"],
  ["{port: '${nothing:here}'}", 1, "unresolved-reference"],
])("the manual's jobs and the hook, on a change to %s, exit with %i", (pillars, status, shown) => {
  const { root, shell } = proposal(pillars);
  const lines = example(".github/workflows/pillar.yml").jobs.review.steps.map(({ run }) => run);
  const [check, diff] = lines.filter((line) => line?.startsWith("pillarclass"));
  expect(shell(check).status).toBe(status);
  shell(diff);
  expect(read(root, "summary.md")).toContain(status === 0 ? shown : "nothing");

  const gitlab = example(".gitlab-ci.yml");
  expect(shell(gitlab.check.script.join("\n")).status).toBe(status);
  expect(read(root, gitlab.check.artifacts.reports.junit)).toContain(`failures="${status}"`);
  expect(shell(gitlab.diff.script.join("\n")).stdout).toContain(shown);

  const [{ id, args }] = example(".pre-commit-config.yaml").repos[0].hooks;
  const { entry } = parse(read(PROJECT, ".pre-commit-hooks.yaml")).find((hook) => hook.id === id);
  expect(shell([entry, ...args].join(" ")).status).toBe(status);
});
