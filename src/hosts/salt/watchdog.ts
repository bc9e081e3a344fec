// A thread of the engine process. An engine that is busy reads no input, so it cannot see that its host has gone.
import { Socket } from "node:net";
import { workerData } from "node:worker_threads";

const lifeline: number = workerData;

// The host never writes to this pipe, so it closes only when the host has ended.
// The read must not block: Node waits for its threads before it exits, and an engine that failed would hang.
new Socket({ fd: lifeline, readable: true, writable: false })
  .on("close", () => process.kill(process.pid, "SIGKILL"))
  .resume();
