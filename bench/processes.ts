import { execFileSync, spawnSync } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import { PROJECT, PYTHON_ENV, venv } from "../test/support/python.js";

// NODE_EXTRA_CA_CERTS alone doubles the time that Node takes to start.
const { NODE_EXTRA_CA_CERTS: _certificates, PILLARCLASS_ROOT: _root, ...env } = PYTHON_ENV;

export interface Job {
  readonly command: readonly [program: string, ...args: string[]];
  readonly cwd: string;
  /** A file for the standard output. */
  readonly output?: string;
  readonly status?: number;
}

export function pillarclass(cwd: string, ...args: string[]): Job {
  return { command: [process.execPath, join(PROJECT, "dist", "cli.js"), ...args], cwd };
}

export function inventoryOf(root: string): Job {
  return pillarclass(root, "inventory", "--output", "json");
}

export function python(environment: string, script: string): [string, string] {
  return [join(venv(environment), "python"), join(PROJECT, "bench", "python", script)];
}

/** Milliseconds for the whole process. A run that fails has no time. */
export function time({ command: [program, ...args], cwd, output = devNull, status = 0 }: Job): number {
  const file = openSync(output, "w");
  const start = performance.now();
  const result = spawnSync(program, args, { cwd, env, stdio: ["ignore", file, "pipe"], encoding: "utf8" });
  const elapsed = performance.now() - start;
  closeSync(file);
  if (result.status !== status)
    throw new Error(`${program} ${args.join(" ")} failed: ${result.error ?? result.stderr}`);
  return elapsed;
}

export function outputOf(program: string, ...args: string[]): string {
  return execFileSync(program, args, { env, encoding: "utf8" }).trim();
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

/** Each job's median time. They take turns, so that a busy moment slows them all. */
export function race<Name extends string>(rounds: number, jobs: Readonly<Record<Name, Job>>): Record<Name, number> {
  const runs = Object.entries<Job>(jobs).map(([name, job]) => ({ name, job, times: [] as number[] }));
  for (let round = 0; round < rounds; round++) for (const { job, times } of runs) times.push(time(job));
  return Object.fromEntries(runs.map(({ name, times }) => [name, median(times)])) as Record<Name, number>;
}
