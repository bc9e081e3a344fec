import { runProgram } from "../program.js";

/** Hooks set these, and each would turn git to another repository than the one that is meant. */
export const REPOSITORY_VARIABLES = [
  "GIT_DIR",
  "GIT_WORK_TREE",
  "GIT_COMMON_DIR",
  "GIT_INDEX_FILE",
  "GIT_OBJECT_DIRECTORY",
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_QUARANTINE_PATH",
] as const;

const MOST_OUTPUT_BYTES = 500 * 1024 * 1024;

/** What git printed, or why it failed. */
export type GitAnswer =
  { readonly ok: true; readonly output: Buffer } | { readonly ok: false; readonly complaint: string };

export interface GitOptions {
  /** The folder to run in. */
  readonly folder: string;
  /** Added to the environment, which has none of the `REPOSITORY_VARIABLES` otherwise. */
  readonly env?: NodeJS.ProcessEnv;
  /** For a service: git has no terminal, and is ended after this long. */
  readonly timeoutMs?: number;
}

/** Runs git with `lines` on its input. */
export function git(options: GitOptions, args: readonly string[], lines: readonly string[] = []): GitAnswer {
  const { folder, timeoutMs } = options;
  const inherited = { ...process.env };
  for (const name of REPOSITORY_VARIABLES) delete inherited[name];
  const run = runProgram("git", ["-C", folder, ...args], {
    env: { ...inherited, ...options.env },
    input: lines.map((line) => `${line}\n`).join(""),
    timeoutMs,
    maxBytes: MOST_OUTPUT_BYTES,
    unattended: timeoutMs !== undefined,
  });
  if (run.outcome === "not-started") return { ok: false, complaint: `git cannot be run: ${run.reason}` };
  if (run.outcome === "timed-out") return { ok: false, complaint: "git took too long, and was stopped" };
  if (run.status === 0) return { ok: true, output: run.stdout };
  return { ok: false, complaint: complaintIn(run.stderr) };
}

/** The first paragraph has the cause, such as what ssh said. The rest is advice. */
function complaintIn(stderr: string): string {
  // This advice is the one way to tell the cause in every language that git speaks.
  const trust = /git config --global --add safe\.directory .*/.exec(stderr)?.[0];
  if (trust !== undefined)
    return `the repository belongs to another user, so git refuses it until this one runs: ${trust}`;
  const lines =
    stderr
      .trim()
      .split(/\r?\n\r?\n/)[0]
      ?.split(/\r?\n/) ?? [];
  return lines.slice(0, 3).join("; ") || "git failed, and gave no reason";
}

/** The records of git's output, each of which ends in `terminator`. */
export function records(output: Buffer, terminator: "\n" | "\0" = "\n"): string[] {
  return output.toString().split(terminator).slice(0, -1);
}
