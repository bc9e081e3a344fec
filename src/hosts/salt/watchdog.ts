// A thread of the engine process. An engine that is busy reads no input, so it cannot see that its host has gone.
import { readSync } from "node:fs";
import { workerData } from "node:worker_threads";

const lifeline: number = workerData;

// The host never writes to this pipe, so the read returns only when the host has ended.
readSync(lifeline, Buffer.alloc(1));
process.kill(process.pid, "SIGKILL");
