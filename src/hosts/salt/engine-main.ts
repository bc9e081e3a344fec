// The process that python/pillarclass_salt/process.py starts, with the protocol's number and three pipes.
import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { pipeChannel } from "./channel.js";
import { Server } from "./server.js";
import { PROTOCOL } from "./wire.js";

const [protocol, requests, replies, lifeline] = process.argv.slice(2).map(Number);
if (protocol !== PROTOCOL || requests === undefined || replies === undefined || lifeline === undefined) {
  throw new Error("Salt has another version of pillarclass loaded: restart it");
}

// A master runs one of these for each worker. Left alone, V8 lets the heap grow to twice what is in use.
setFlagsFromString("--heap-growing-percent=25");

new Worker(new URL("./salt-watchdog.js", import.meta.url), { workerData: lifeline });
const server = new Server(pipeChannel(requests, replies));

function serve(): void {
  // A turn of the event loop between requests lets V8 run its own housekeeping.
  if (server.serveOne()) setImmediate(serve);
}
serve();
