import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Job, pillarclass, race } from "../processes.js";
import { againstOurselves, count, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";

const SMALLER = 500;

/** The ways in which a top file names one minion. */
const TARGETS: readonly ((name: string) => string)[] = [
  (name) => `${name}.example.com`,
  (name) => `${name}.*`,
  (name) => `L@${name}.example.com,${name}.example.net`,
  (name) => `E@^${name}\\.`,
  (name) => `G@id:${name}.* and not db*`,
];

function checkOf(workspace: Workspace, size: number): Job {
  const root = workspace.subfolder(`targets-${size}`);
  const names = Array.from({ length: size }, (_, index) => `host${index}`);
  const lines = names.map((name, index) => `  '${TARGETS[index % TARGETS.length]?.(name)}': [site]\n`);
  writeFileSync(join(root, "top.sls"), `base:\n${lines.join("")}`);
  writeFileSync(join(root, "site.sls"), "zone: UTC\n");
  writeFileSync(join(root, "ids.txt"), names.map((name) => `${name}.example.com\n`).join(""));
  // A minion that missed its target would have an empty pillar, and fail the check.
  return pillarclass(root, "check", "--ids", "ids.txt");
}

/** Ten times the targets, for ten times the minions, should take no more than ten times as long. */
export function* targets(workspace: Workspace): Generator<Result> {
  const { small, large } = race(3, { small: checkOf(workspace, SMALLER), large: checkOf(workspace, SMALLER * 10) });
  const work = `\`check\` of ${count(SMALLER * 10)} targets and as many minions`;
  yield againstOurselves({ work, tree: "plain pillar" }, large, [`of ${count(SMALLER)}`, small]);
}
