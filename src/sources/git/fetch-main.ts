import { isMainThread, workerData } from "node:worker_threads";
import { fetchMirror } from "./fetch.js";
import { JOB_VARIABLE, Mirror, type MirrorOptions } from "./mirror.js";

const LONGEST_TICK_MS = 1000;

/** An engine's own thread blocks between requests, so the timer that keeps a mirror fresh needs another. */
function keepFresh(options: MirrorOptions): void {
  const mirror = new Mirror(options);
  const tick = (): void => {
    try {
      mirror.fetchIfDue();
    } catch {
      // The next tick tries again, and requests warn that the mirror has gone stale.
    }
  };
  setInterval(tick, Math.min(LONGEST_TICK_MS, options.intervalMs));
}

// As a process this file fetches once. As a thread it starts such processes.
if (isMainThread) fetchMirror(JSON.parse(process.env[JOB_VARIABLE] ?? ""));
else keepFresh(workerData);
