// Runs ruff or mypy from an environment of its own, which is made on first use.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { venv } from "../test/support/python.js";

const [tool = "", ...args] = process.argv.slice(2);
process.exitCode = spawnSync(join(venv("lint"), tool), args, { stdio: "inherit" }).status ?? 1;
