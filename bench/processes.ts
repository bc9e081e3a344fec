import { spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { PROJECT, PYTHON_ENV, venv } from "../test/support/python.js";

// With NODE_EXTRA_CA_CERTS, Node reads every certificate before it runs any code, which more than doubles its start.
const { NODE_EXTRA_CA_CERTS: _certificates, PILLARCLASS_ROOT: _root, ...env } = PYTHON_ENV;

const LONGEST_OUTPUT = 1 << 30;

export interface Job {
  readonly command: readonly [program: string, ...args: string[]];
  readonly cwd: string;
  /** The exit status that it must end with. */
  readonly status?: number;
}

export class JobFailed extends Error {}

export function pillarclass(root: string, ...args: string[]): Job {
  return { command: [process.execPath, join(PROJECT, "dist", "cli.js"), ...args, "--root", root], cwd: root };
}

/** A script of python/, under Salt's Python. */
export function saltScript(name: string, job: object): Job {
  return { command: [join(venv("salt"), "python"), "-m", `bench.python.${name}`, JSON.stringify(job)], cwd: PROJECT };
}

function run({ command: [program, ...args], cwd, status = 0 }: Job, output: number | "pipe"): string {
  const result = spawnSync(program, args, {
    cwd,
    env,
    stdio: ["ignore", output, "pipe"],
    encoding: "utf8",
    maxBuffer: LONGEST_OUTPUT,
  });
  if (result.status === status) return result.stdout;
  const cause = result.error?.message ?? (result.stderr || result.stdout || "").trim().slice(-600);
  throw new JobFailed(`${[program, ...args.slice(0, 2)].join(" ")} failed: ${cause}`);
}

export function outputOf(job: Job): string {
  return run(job, "pipe").trim();
}

/** Milliseconds for the whole process, with its output going to a file. A run that fails has no time. */
export function time(job: Job, output: string = devNull): number {
  const file = openSync(output, "w");
  try {
    const start = performance.now();
    run(job, file);
    return performance.now() - start;
  } finally {
    closeSync(file);
  }
}

export function git(root: string, ...args: string[]): string {
  const settings = [
    ...["user.name=bench", "user.email=bench@example.invalid"],
    ...["commit.gpgsign=false", "core.hooksPath=/dev/null", "gc.auto=0", "init.defaultBranch=main"],
  ];
  return outputOf({ command: ["git", ...settings.flatMap((setting) => ["-c", setting]), ...args], cwd: root });
}

export function commitAll(root: string): void {
  git(root, "init");
  git(root, "add", "--all");
  git(root, "commit", "--message=Change the tree");
}

function median(values: readonly number[]): number {
  const sorted = [...values].sort((one, other) => one - other);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** Each job's median time. They take turns, so that a busy moment slows them all. */
export function race<Name extends string>(rounds: number, jobs: Readonly<Record<Name, Job>>): Record<Name, number> {
  const runs = Object.entries<Job>(jobs).map(([name, job]) => ({ name, job, times: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { job, times } of runs) times.push(time(job));
  }
  return Object.fromEntries(runs.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}
