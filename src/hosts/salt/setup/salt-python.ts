import { spawn } from "node:child_process";
import { existsSync, readFileSync, realpathSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { fault } from "../../../base/diagnostics/tree-error.js";
import { type Message, parseMessage } from "../wire.js";

/** Where the build puts the Python, beside every chunk of the bundle. */
export const MODULES: string = fileURLToPath(new URL("./salt", import.meta.url));

const HELP = "name the Python that runs Salt with --python";

/** The Python of the `salt-call` on the PATH: the one that its first line names, or the one packaged beside it. */
function findSaltPython(): string {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "salt-call"));
  const command = candidates.find((path) => existsSync(path));
  if (command === undefined) throw fault("invalid-config", "there is no salt-call on the PATH", [], HELP);
  const named = /^#!\s*(?:\S*\/env\s+)?(\S*python[\d.]*)\s/.exec(readFileSync(command, "latin1"))?.[1];
  const folder = dirname(realpathSync(command));
  const packaged = [join(folder, "bin", "python3"), join(folder, "python3")];
  return named ?? packaged.find((path) => existsSync(path)) ?? "python3";
}

/** Runs one of python/tools on `input`, and yields each message that it prints. Throws a `TreeError` if it fails. */
export async function* runTool(
  named: string | undefined,
  tool: string,
  input: string | Readable,
): AsyncGenerator<Message> {
  const python = named ?? findSaltPython();
  const child = spawn(python, [join(MODULES, "tools", `${tool}.py`)]);
  const ended = new Promise<{ readonly started: boolean; readonly failure: string | undefined }>((resolve) => {
    child.on("error", (error: NodeJS.ErrnoException) => resolve({ started: false, failure: error.code }));
    child.on("close", (status, signal) => {
      resolve({ started: true, failure: status === 0 ? undefined : (signal ?? `exit status ${status}`) });
    });
  });
  const complaints = text(child.stderr);
  // A tool that ends before it has read its input is reported by its exit status.
  child.stdin.on("error", () => {});
  if (typeof input === "string") child.stdin.end(input);
  else input.pipe(child.stdin);
  try {
    let printed = false;
    for await (const line of createInterface({ input: child.stdout })) {
      printed = true;
      yield parseMessage(line);
    }
    const { started, failure } = await ended;
    if (failure === undefined) return;
    const reason = (started && (await complaints).trim().split("\n").at(-1)) || failure;
    // A tool that has printed something has imported Salt, so the Python was the right one.
    throw fault("invalid-config", `${python} could not run Salt: ${reason}`, [], printed ? undefined : HELP);
  } finally {
    child.kill();
  }
}
