import { Worker } from "node:worker_threads";
import { fault, type TreeError } from "../../base/diagnostics/tree-error.js";
import { unreadable } from "../text.js";
import { BareRepository } from "./bare-repository.js";
import { Mirror, type MirrorOptions } from "./mirror.js";
import { isSince, type MirrorState, repositoryFolder } from "./mirror-state.js";
import { salvageRefs } from "./refs.js";
import { shownUrl } from "./url.js";

/** After a failure, requests do not each try the remote again. */
const RETRY_MS = 1000;

/** With no fetch ended for this long past the interval, one hangs or none can start. */
const OVERDUE_MS = 60_000;

/** Decides when a mirror is fetched, and who waits for that. Its methods throw a `TreeError`. */
export class Updater {
  private readonly mirror: Mirror;
  private timer: Worker | undefined;
  /** What the repository itself holds, for as long as the state is lost and no fetch has written it anew. */
  private salvaged: MirrorState | undefined;
  private lastProbe: { readonly time: number; readonly obstacle: string | undefined } | undefined;

  /** No call waits for a fetch for longer than `waitMs`. */
  constructor(
    private readonly options: MirrorOptions,
    private readonly waitMs: number,
  ) {
    this.mirror = new Mirror(options);
  }

  /** Runs and writes nothing. */
  state(): MirrorState | undefined {
    return this.onDisk(() => this.mirror.state());
  }

  /** The state to answer a request from. Only the first call waits, unless no fetch has worked yet. */
  servedState(): MirrorState {
    if (this.timer === undefined) this.start();
    const state = this.state();
    if (state?.fetchedAt === undefined) return this.salvaged ?? this.firstFetch(state);
    this.salvaged = undefined;
    return state;
  }

  /** Waits for a fetch that begins after this call, and so has every push made before it. */
  fetchNow(): void {
    if (!this.fetchSince(Date.now())) throw this.notFetched();
    const error = this.state()?.error;
    if (error !== undefined) throw this.cannotFetch(error);
  }

  /** Has the mirror checked, and cloned anew if it is damaged. */
  repair(): void {
    const since = Date.now() - RETRY_MS;
    this.fetchUntil(({ verifiedAt }) => isSince(verifiedAt, since), since, true);
  }

  /** Why a state may be behind the remote, if it may. */
  problemWith({ error, attemptedAt }: MirrorState): string | undefined {
    const lateMs = Date.now() - attemptedAt - this.options.intervalMs;
    const obstacle = lateMs > 0 ? this.recentObstacle() : undefined;
    if (obstacle !== undefined) return obstacle;
    if (error !== undefined) return `the fetch failed (${error})`;
    return lateMs > OVERDUE_MS ? `no fetch has ended since ${new Date(attemptedAt).toISOString()}` : undefined;
  }

  async close(): Promise<void> {
    const { timer } = this;
    this.timer = undefined;
    await timer?.terminate();
  }

  private start(): void {
    const { fetchScript, intervalMs } = this.options;
    // A mirror that nobody has kept fresh, as when the master was down, is worth the first request's wait.
    const staleAfterMs = intervalMs + Math.min(intervalMs, OVERDUE_MS);
    if (this.state()?.fetchedAt !== undefined) this.fetchSince(Date.now() - staleAfterMs);
    this.timer = new Worker(fetchScript, { workerData: this.options, execArgv: [] });
    this.timer.unref();
  }

  private firstFetch(before: MirrorState | undefined): MirrorState {
    const since = Date.now() - RETRY_MS;
    const isDone = (state: MirrorState): boolean => state !== before || isSince(state.attemptedAt, since);
    const state = this.fetchUntil(isDone, since) ? this.state() : undefined;
    if (state?.fetchedAt !== undefined) return state;
    const held = salvageRefs(new BareRepository(repositoryFolder(this.options.folder)));
    if (held === undefined) throw state === undefined ? this.notFetched() : this.cannotFetch(state.error);
    this.salvaged = {
      ...held,
      attemptedAt: Date.now(),
      error: state?.error ?? this.mirror.obstacle() ?? "it has not ended",
    };
    return this.salvaged;
  }

  /** Looking for an obstacle writes to the disk, so requests do not each do it. */
  private recentObstacle(): string | undefined {
    if (!isSince(this.lastProbe?.time, Date.now() - RETRY_MS)) {
      this.lastProbe = { time: Date.now(), obstacle: this.mirror.obstacle() };
    }
    return this.lastProbe?.obstacle;
  }

  private fetchSince(since: number): boolean {
    return this.fetchUntil(({ attemptedAt }) => isSince(attemptedAt, since), since);
  }

  private fetchUntil(isDone: (state: MirrorState) => boolean, since: number, verify: boolean = false): boolean {
    return this.onDisk(() => this.mirror.fetchUntil(isDone, { since, verify }, this.waitMs));
  }

  private onDisk<T>(act: () => T): T {
    try {
      return act();
    } catch (error) {
      throw unreadable(this.options.folder, error);
    }
  }

  private cannotFetch(complaint: string | undefined): TreeError {
    const help = 'the user that Salt runs as must be able to run "git ls-remote" on it, with no prompt';
    return fault("tree-not-found", `${shownUrl(this.options.url)} cannot be fetched: ${complaint}`, [], help);
  }

  private notFetched(): TreeError {
    const obstacle = this.mirror.obstacle();
    if (obstacle !== undefined)
      return fault("tree-not-found", `${shownUrl(this.options.url)} cannot be fetched: ${obstacle}`, []);
    const message = `the fetch of ${shownUrl(this.options.url)} has not ended after ${this.waitMs / 1000} s`;
    return fault("tree-not-found", message, [], "it goes on in the background, so try again");
  }
}
