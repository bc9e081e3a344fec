import { spawn } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { fault } from "../../../diagnostics/tree-error.js";
import { MODULES } from "./drop-in.js";

const HELP = "name the Python that runs Salt with --python";

/** The Python of the `salt-call` on the PATH: the one that its first line names, or the one packaged beside it. */
export function findSaltPython(): string {
  const command = (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, "salt-call"))
    .find((path) => existsSync(path));
  if (command === undefined) throw fault("invalid-config", "there is no salt-call on the PATH", [], HELP);
  const named = /^#!\s*(?:\S*\/env\s+)?(\S*python[\d.]*)\s/.exec(readFileSync(command, "latin1"))?.[1];
  const folder = dirname(realpathSync(command));
  return (
    named ?? [join(folder, "bin", "python3"), join(folder, "python3")].find((path) => existsSync(path)) ?? "python3"
  );
}

/** Runs one of python/tools on `input`, and yields each line that it prints. Throws a `TreeError` if it fails. */
export async function* runTool(python: string, tool: string, input: string): AsyncGenerator<string> {
  const child = spawn(python, [join(MODULES, "tools", `${tool}.py`)]);
  const ended = new Promise<string | undefined>((resolve) => {
    child.on("error", (error: NodeJS.ErrnoException) => resolve(error.code));
    child.on("close", (status, signal) => resolve(status === 0 ? undefined : (signal ?? `exit status ${status}`)));
  });
  const complaints = text(child.stderr);
  // A tool that ends before it has read its input is reported by its exit status.
  child.stdin.on("error", () => {}).end(input);
  try {
    yield* createInterface({ input: child.stdout });
    const failure = await ended;
    if (failure === undefined) return;
    const reason = (await complaints).trim().split("\n").at(-1) || failure;
    const help = /No module named 'salt'|^E[A-Z]+$/.test(reason) ? HELP : undefined;
    throw fault("invalid-config", `${python} could not run Salt: ${reason}`, [], help);
  } finally {
    child.kill();
  }
}
