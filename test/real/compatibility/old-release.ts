import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "../../support/python.js";

/** What worked at this commit must go on working. */
export const OLD_COMMIT = "dc613ed";

/** A built checkout of that commit, with the packages of its own lock file. It is made on first use. */
export function oldRelease(): string {
  const folder = join(PROJECT, ".venv", OLD_COMMIT);
  const receipt = join(folder, "installed.txt");
  if (existsSync(receipt)) return folder;
  console.error(`Building ${OLD_COMMIT} in .venv/${OLD_COMMIT}; a shallow clone needs git fetch --unshallow first`);
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  const input = execFileSync("git", ["archive", OLD_COMMIT], { cwd: PROJECT, maxBuffer: 1 << 28 });
  execFileSync("tar", ["-xf", "-"], { cwd: folder, input });
  // Under `npm test`, npm's own variables would send the install to this project.
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => name !== "npm_config_local_prefix"));
  execFileSync("npm", ["ci", "--no-audit", "--no-fund"], { cwd: folder, env, stdio: ["ignore", 2, 2] });
  writeFileSync(receipt, "");
  return folder;
}
