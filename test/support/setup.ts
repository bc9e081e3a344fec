import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { isInstalled, PROJECT } from "./python.js";
import { useSops } from "./tools.js";

const ENVIRONMENTS = ["salt", "salt-3006", "reclass", "ansible", "conda"];

/** In a process of its own, since pip uses only one core. */
function install(name) {
  console.error(`Installing test/requirements/${name}.txt into .venv/${name}`);
  const script = join(PROJECT, "test", "support", "install.ts");
  return promisify(execFile)(join(PROJECT, "node_modules", ".bin", "tsx"), [script, name]);
}

/** Makes the environments before any test file starts, so that two never race to make one. */
export default async function setup() {
  await Promise.all(ENVIRONMENTS.filter((name) => !isInstalled(name)).map(install));
  useSops();
}
