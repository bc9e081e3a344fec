import { createRequire } from "node:module";
import type { Unfinished } from "./unfinished.js";

/** How a run of git, gpg or sops ended. */
export type Run =
  | { readonly outcome: "exited"; readonly status: number | null; readonly stdout: Buffer; readonly stderr: string }
  | Unfinished;

export interface RunOptions {
  readonly env: NodeJS.ProcessEnv;
  readonly input?: string;
  readonly timeoutMs?: number | undefined;
  /** The program is killed if it prints more. */
  readonly maxBytes: number;
  /** Takes the terminal away, so that neither the program nor one that it starts can prompt. */
  readonly unattended: boolean;
}

/** Runs a program to its end, with no shell. */
export function runProgram(program: string, args: readonly string[], options: RunOptions): Run {
  const { env, input = "", timeoutMs, maxBytes, unattended } = options;
  // Loaded here, since most commands run no program.
  const { spawnSync }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  // Node honours `detached` here as it does in `spawn`, though its types leave it out.
  const session = { detached: unattended };
  const limits = { timeout: timeoutMs, maxBuffer: maxBytes, killSignal: "SIGKILL" } as const;
  const { error, pid, status, stdout, stderr } = spawnSync(program, args, { env, input, ...limits, ...session });
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  if (!pid) return { outcome: "not-started", reason: code === "ENOENT" ? "it is not on the PATH" : String(code) };
  if (unattended && (code === "ETIMEDOUT" || code === "ENOBUFS")) killGroup(pid);
  if (code === "ETIMEDOUT") return { outcome: "timed-out" };
  return { outcome: "exited", status, stdout, stderr: stderr.toString() };
}

/** Ends what a detached program has started, such as ssh under git. */
function killGroup(leader: number): void {
  try {
    process.kill(-leader, "SIGKILL");
  } catch {
    // They have all ended already.
  }
}
