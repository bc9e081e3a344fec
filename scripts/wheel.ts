// Builds dist/pillarclass-*.whl, or puts it in the folder that is named. pyproject.toml says what it holds.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { venv } from "../test/support/python.js";

const [folder = "dist"] = process.argv.slice(2);
const args = ["build", "--target", "wheel", "--directory", folder];
process.exitCode = spawnSync(join(venv("wheel"), "hatchling"), args, { stdio: "inherit" }).status ?? 1;
