import { spawnSync } from "node:child_process";
import { chmodSync, mkdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { threadId } from "node:worker_threads";
import { sleep } from "../sleep.js";
import { reasonOf } from "../text.js";
import { isLocked, lockFolder } from "./mirror-lock.js";
import { isSince, type MirrorState, readState, stateFile } from "./mirror-state.js";

export interface MirrorOptions {
  readonly url: string;
  readonly folder: string;
  /** The path of the built `fetch-main.ts`. */
  readonly fetchScript: string;
  readonly intervalMs: number;
}

/** What one run of the fetching process is to do. */
export interface FetchJob {
  readonly url: string;
  readonly folder: string;
  /** A fetch that began at this time or later makes this one needless. */
  readonly since: number;
  /** Whether to look for damage first. */
  readonly verify: boolean;
}

/** Unlike an argument, a variable is not shown to other users, and the URL may hold a password. */
export const JOB_VARIABLE = "PILLARCLASS_FETCH";

/** The inner shell stays to collect the process when it ends, which an engine that blocks on a pipe cannot do. */
const IN_BACKGROUND = '("$@"; :) &';

const POLL_MS = 10;
const RESTART_MS = 2000;

/** A disk with less room than this is taken to be full. */
const PROBE_BYTES = 16 * 1024;

/**
 * A bare mirror that many processes share, as one of its readers sees it. Fetches run in a process of their own,
 * so one that outlasts a request's deadline still ends, and the next request gains by it.
 */
export class Mirror {
  private last: { readonly stamp: string; readonly state: MirrorState | undefined } | undefined;
  private startedAt: number | undefined;

  constructor(private readonly options: MirrorOptions) {}

  /** The same object until a fetch ends, at the cost of one `stat`. */
  state(): MirrorState | undefined {
    const stats = statSync(stateFile(this.options.folder), { throwIfNoEntry: false });
    const stamp = `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
    if (this.last?.stamp !== stamp) this.last = { stamp, state: readState(this.options.folder) };
    return this.last.state;
  }

  /** Starts a fetch if the interval has passed, and does not wait. */
  fetchIfDue(): void {
    const since = Date.now() - this.options.intervalMs;
    // A fetch that could not write its state has left no trace, and must not be started again at every tick.
    if (isSince(this.state()?.attemptedAt, since) || isSince(this.startedAt, since)) return;
    if (isLocked(this.options.folder)) return;
    this.startedAt = Date.now();
    if (this.obstacle() === undefined) this.start(since, false);
  }

  /** Why a fetch could not even write down its own failure, if so. It makes the mirror's folder, if there is none. */
  obstacle(): string | undefined {
    const { folder } = this.options;
    const probe = join(lockFolder(folder), `probe-${process.pid}-${threadId}`);
    try {
      mkdirSync(lockFolder(folder), { recursive: true, mode: 0o700 });
      chmodSync(folder, 0o700);
      try {
        writeFileSync(probe, Buffer.alloc(PROBE_BYTES));
      } finally {
        rmSync(probe, { force: true });
      }
      return undefined;
    } catch (error) {
      return `the mirror ${folder} cannot be written: ${reasonOf(error)}`;
    }
  }

  /** Fetches until the state is as wanted. False if `waitMs` passes first, or at once if there is an obstacle. */
  fetchUntil(
    isDone: (state: MirrorState) => boolean,
    { since, verify }: Pick<FetchJob, "since" | "verify">,
    waitMs: number,
  ): boolean {
    const deadline = performance.now() + waitMs;
    let nextStart = 0;
    for (;;) {
      const state = this.state();
      if (state !== undefined && isDone(state)) return true;
      // A fetch is started again if it was killed. While another runs, it may be all that is needed.
      if (performance.now() >= nextStart && !isLocked(this.options.folder)) {
        if (this.obstacle() !== undefined) return false;
        this.start(since, verify);
        nextStart = performance.now() + RESTART_MS;
      }
      if (performance.now() >= deadline) return false;
      sleep(POLL_MS);
    }
  }

  private start(since: number, verify: boolean): void {
    const { url, folder, fetchScript } = this.options;
    const job: FetchJob = { url, folder, since, verify };
    const env = { ...process.env, [JOB_VARIABLE]: JSON.stringify(job) };
    const options = { env, cwd: folder, stdio: "ignore", detached: true } as const;
    const { error } = spawnSync("/bin/sh", ["-c", IN_BACKGROUND, "sh", process.execPath, fetchScript], options);
    if (error !== undefined) throw error;
  }
}
