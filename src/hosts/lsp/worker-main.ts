// The thread that job-thread.ts starts for one tree.
import { parentPort, workerData } from "node:worker_threads";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import { screened } from "../../reports/hiding/hider.js";
import type { JobOrder, JobReply, ThreadSetup } from "./job-thread.js";
import { Jobs } from "./jobs.js";

class JobCancelled extends Error {}

const { options, cancelled }: ThreadSetup = workerData;
const reply = (message: JobReply): void => parentPort?.postMessage(message);

const jobs = new Jobs(options, {
  stopIfCancelled(): void {
    if (Atomics.load(cancelled, 0) === 1) throw new JobCancelled();
  },
  tell: (news) => reply({ news }),
});

parentPort?.on("message", ({ name, args, drafts }: JobOrder) => {
  jobs.drafts.clear();
  for (const [file, text] of drafts) jobs.drafts.set(file, text);
  try {
    reply({ value: Reflect.apply(jobs[name], jobs, args) });
  } catch (error) {
    // Any other error is a bug. It ends the thread, whose caches can no longer be trusted.
    reply(
      error instanceof JobCancelled
        ? { isCancelled: true }
        : { faults: diagnosticsOf(error).map((each) => screened(each)) },
    );
  }
});
