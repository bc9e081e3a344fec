import { Worker } from "node:worker_threads";
import type { Diagnostic } from "../../base/diagnostics/diagnostic.js";
import type { DigestNews, Jobs, ServedOptions } from "./jobs.js";

/** A job looks between nodes whether it is still wanted. One that has not stopped after this long loses its thread. */
const GRACE_MS = 2000;

/** A template that eats memory then ends its thread, and not the server. */
const HEAP_MEBIBYTES = 2048;

export type JobName = "poll" | "check" | "sample" | "digest" | "reads" | "find" | "rename";

export interface ThreadSetup {
  readonly options: ServedOptions;
  /** Its one entry is 1 while the present job should stop. A message could not say so, since a job never yields. */
  readonly cancelled: Int32Array;
}

export interface JobOrder {
  readonly name: JobName;
  readonly args: readonly unknown[];
  readonly drafts: ReadonlyMap<string, string>;
}

export type JobOutcome<Value> =
  | { readonly value: Value }
  | { readonly faults: readonly Diagnostic[] }
  | { readonly isCancelled: true }
  | { readonly crash: Error };

export type JobReply = JobOutcome<unknown> | { readonly news: DigestNews };

/** Runs one job at a time in a thread, which it starts again whenever it has ended. */
export class JobThread {
  private worker: Worker | undefined;
  private readonly cancelled: Int32Array = new Int32Array(new SharedArrayBuffer(4));
  private finish: ((outcome: JobOutcome<unknown>) => void) | undefined;
  private grace: NodeJS.Timeout | undefined;

  constructor(
    private readonly options: ServedOptions,
    private readonly drafts: ReadonlyMap<string, string>,
    private readonly onNews: (news: DigestNews) => void,
    /** Told when a job would not stop, and all that its thread knew of the tree is lost. */
    private readonly onLoss: () => void,
  ) {}

  run<Name extends JobName>(name: Name, ...args: Parameters<Jobs[Name]>): Promise<JobOutcome<ReturnType<Jobs[Name]>>> {
    this.worker ??= this.start();
    Atomics.store(this.cancelled, 0, 0);
    this.worker.postMessage({ name, args, drafts: this.drafts } satisfies JobOrder);
    return new Promise((resolve) => {
      this.finish = resolve as JobThread["finish"];
    });
  }

  cancel(): void {
    if (this.finish === undefined) return;
    Atomics.store(this.cancelled, 0, 1);
    this.grace ??= setTimeout(() => {
      this.onLoss();
      this.stop();
    }, GRACE_MS);
  }

  stop(outcome: JobOutcome<never> = { isCancelled: true }): void {
    void this.worker?.terminate();
    this.worker = undefined;
    this.end(outcome);
  }

  private start(): Worker {
    const workerData: ThreadSetup = { options: this.options, cancelled: this.cancelled };
    const resourceLimits = { maxOldGenerationSizeMb: HEAP_MEBIBYTES };
    const worker = new Worker(new URL("./lsp-worker.js", import.meta.url), { workerData, resourceLimits });
    worker.on("message", (reply: JobReply) => {
      if (worker !== this.worker) return;
      if ("news" in reply) this.onNews(reply.news);
      else this.end(reply);
    });
    worker.on("error", (crash) => worker === this.worker && this.stop({ crash }));
    return worker;
  }

  private end(outcome: JobOutcome<unknown>): void {
    const { finish } = this;
    clearTimeout(this.grace);
    [this.finish, this.grace] = [undefined, undefined];
    finish?.(outcome);
  }
}
