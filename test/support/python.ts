import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const PROJECT: string = fileURLToPath(new URL("../..", import.meta.url));

// Without cached bytecode, Salt takes three times as long to start.
const { PYTHONDONTWRITEBYTECODE: _, ...environment } = process.env;
export const PYTHON_ENV: NodeJS.ProcessEnv = environment;

function placesOf(name: string): { folder: string; requirements: string; receipt: string } {
  const folder = join(PROJECT, ".venv", name);
  const requirements = join(PROJECT, "test", "requirements", `${name}.txt`);
  return { folder, requirements, receipt: join(folder, "installed.txt") };
}

export function isInstalled(name: string): boolean {
  const { requirements, receipt } = placesOf(name);
  return existsSync(receipt) && readFileSync(receipt, "utf8") === readFileSync(requirements, "utf8");
}

/** The `bin` folder of a virtual environment that holds `test/requirements/NAME.txt`, made on first use. */
export function venv(name: string): string {
  const { folder, requirements, receipt } = placesOf(name);
  if (!isInstalled(name)) {
    console.error(`Installing test/requirements/${name}.txt into .venv/${name}`);
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    const options = { env: PYTHON_ENV, stdio: ["ignore", 2, 2] as ["ignore", 2, 2] };
    execFileSync(process.env.PYTHON ?? "python3", ["-m", "venv", folder], options);
    execFileSync(join(folder, "bin", "python"), ["-m", "pip", "install", "--quiet", "-r", requirements], options);
    copyFileSync(requirements, receipt);
  }
  return join(folder, "bin");
}

/** The environment whose Salt the tests use: `salt` (3008), or `salt-3006`. */
export const SALT: string = process.env.PILLARCLASS_TEST_SALT ?? "salt";

/** Runs a script with JSON on its standard input, and gives the text that it prints. */
export function runPython(environmentName: string, script: string, input: unknown): string {
  return execFileSync(join(venv(environmentName), "python"), [script], {
    input: JSON.stringify(input),
    encoding: "utf8",
    env: PYTHON_ENV,
    maxBuffer: 1 << 30,
    stdio: "pipe",
  });
}
