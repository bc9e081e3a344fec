// The process that python/pillarclass_salt/process.py starts, with the numbers of three pipes.
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { pipeChannel } from "./channel.js";
import { Server } from "./server.js";

const [requests, replies, lifeline] = process.argv.slice(2).map(Number);
if (requests === undefined || replies === undefined || lifeline === undefined) {
  throw new Error("only the Salt modules can start this program");
}
const channel = pipeChannel(requests, replies);

// Salt prints its stack on this signal, so it is sent to whole services. Left to Node, it would open a debugger's port.
process.on("SIGUSR1", () => {});

// A master runs one of these for each worker. Left alone, V8 lets the heap grow to twice what is in use.
// This waits until the launcher has saved the compiled code, since V8 refuses code that was saved under other flags.
setImmediate(() => setFlagsFromString("--heap-growing-percent=25"));

new Worker(new URL("./salt-watchdog.js", import.meta.url), { workerData: lifeline }).unref();
const server = new Server(channel);

function serve(): void {
  // A turn of the event loop between requests lets V8 run its own housekeeping.
  if (server.serveOne()) setImmediate(serve);
}
serve();
