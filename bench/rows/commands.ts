import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DIALECT_NAMES } from "../../src/dialects/dialects.js";
import { venv } from "../../test/support/python.js";
import { inventoryOf, type Job, outputOf, pillarclass, race, time } from "../processes.js";
import { atMost, faster, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";

/** Every node has this class, so no edit costs `diff` more. */
const EDITED = "classes/service/linux/init.yml";

function reclass(cwd: string, ...args: string[]): Job {
  return { command: [join(venv("reclass"), "reclass"), "--inventory-base-uri", cwd, "--output", "json", ...args], cwd };
}

/** The peers take minutes, so each runs once. reclass-rs has run already, to check our values. */
export async function* inventory(workspace: Workspace, reclassRs: number): AsyncGenerator<Result> {
  const root = await workspace.tree("reclass");
  const ours = race(3, { saltclass: inventoryOf(await workspace.tree("saltclass")), reclass: inventoryOf(root) });
  const python = time(reclass(root, "--inventory"));
  for (const form of DIALECT_NAMES) yield faster("`inventory`, cold", form, ours[form], ["reclass-rs", reclassRs], 2);
  for (const form of DIALECT_NAMES) yield faster("`inventory`, cold", form, ours[form], ["reclass", python], 15);
}

export async function* resolve(workspace: Workspace): AsyncGenerator<Result> {
  const root = await workspace.tree("reclass");
  const id = workspace.fleet.nodes[0]?.name ?? "";
  const times = race(9, {
    saltclass: pillarclass(await workspace.tree("saltclass"), "resolve", id, "--output", "json"),
    reclass: pillarclass(root, "resolve", id, "--output", "json"),
    peer: reclass(root, "--nodeinfo", id),
  });
  for (const form of DIALECT_NAMES) yield faster("`resolve`, cold", form, times[form], ["reclass", times.peer], 2);
}

function commitAndEdit(root: string): void {
  const settings = ["user.name=bench", "user.email=bench@example.invalid", "commit.gpgsign=false", "gc.auto=0"];
  for (const args of [["init"], ["add", "."], ["commit", "--no-verify", "--message=Fleet"], ["repack", "-ad"]]) {
    outputOf("git", "-C", root, "-c", "init.defaultBranch=main", ...settings.flatMap((set) => ["-c", set]), ...args);
  }
  const file = join(root, EDITED);
  writeFileSync(file, readFileSync(file, "utf8").replace("linux_user: linux", "linux_user: operator"));
}

export async function* review(workspace: Workspace): AsyncGenerator<Result> {
  for (const form of DIALECT_NAMES) {
    const tree = await workspace.tree(form);
    const root = await workspace.written(`${form}-checkout`, (copy) => {
      cpSync(tree, copy, { recursive: true });
      commitAndEdit(copy);
    });
    // Throws unless the edit is seen.
    time({ ...pillarclass(root, "diff", "--exit-code"), status: 1 });
    const times = race(3, {
      inventory: inventoryOf(root),
      check: pillarclass(root, "check"),
      diff: pillarclass(root, "diff"),
    });
    yield atMost("`check`", form, times.check, ["`inventory`", times.inventory], 3);
    yield atMost("`diff`, with every node's class edited", form, times.diff, ["`inventory`", times.inventory], 3);
  }
}
