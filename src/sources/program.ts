import { createRequire } from "node:module";
import type { Unfinished } from "./unfinished.js";

interface Exit {
  readonly outcome: "exited";
  readonly status: number | null;
  readonly stdout: Buffer;
  readonly stderr: string;
}

/** How a run of git, gpg or sops ended. `outputs` has what it printed to descriptor 3 and on, even if it was stopped. */
export type ProgramRun = (Exit | Unfinished) & { readonly outputs: readonly Buffer[] };

export interface ProgramOptions {
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly timeoutMs?: number | undefined;
  /** The program is killed if it prints more. */
  readonly maxBytes: number;
  /** Takes the terminal away, so that neither the program nor one that it starts can prompt. */
  readonly unattended: boolean;
  /** How many descriptors it may print to beyond the standard ones. */
  readonly outputs?: number;
}

interface BuiltIns {
  "node:child_process": typeof import("node:child_process");
  "node:crypto": typeof import("node:crypto");
  "node:os": typeof import("node:os");
}

/** One of Node's own modules, loaded at its first use, since most commands run no program. */
export function builtIn<Name extends keyof BuiltIns>(name: Name): BuiltIns[Name] {
  return createRequire(import.meta.url)(name);
}

/** Runs a program to its end, with no shell. */
export function runProgram(program: string, args: readonly string[], options: ProgramOptions): ProgramRun {
  const { env, input = "", timeoutMs, maxBytes, unattended } = options;
  // Node honours `detached` here as it does in `spawn`, though its types leave it out.
  const session = { detached: unattended, stdio: Array<"pipe">(3 + (options.outputs ?? 0)).fill("pipe") };
  const limits = { timeout: timeoutMs, maxBuffer: maxBytes, killSignal: "SIGKILL" } as const;
  const run = builtIn("node:child_process").spawnSync(program, args, { env, input, ...limits, ...session });
  const code = (run.error as NodeJS.ErrnoException | undefined)?.code;
  if (!run.pid) return notStarted(code === "ENOENT" ? "it is not on the PATH" : String(code));
  if (unattended && (code === "ETIMEDOUT" || code === "ENOBUFS")) killGroup(run.pid);
  const outputs = run.output.slice(3).map((output) => output ?? Buffer.alloc(0));
  if (code === "ETIMEDOUT") return { outcome: "timed-out", outputs };
  return { outcome: "exited", status: run.status, stdout: run.stdout, stderr: run.stderr.toString(), outputs };
}

export function runShell(args: readonly string[], options: ProgramOptions): ProgramRun {
  if (process.platform === "win32") return notStarted("it is started through /bin/sh, which Windows lacks: use WSL");
  return runProgram("/bin/sh", args, options);
}

function notStarted(reason: string): ProgramRun {
  return { outcome: "not-started", reason, outputs: [] };
}

/** Ends what a detached program has started, such as ssh under git. */
function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // They have all ended already.
  }
}
