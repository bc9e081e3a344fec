import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { ENV, PYTHON } from "./site.js";

/** Drives worker.py, so that many tests share one start of Salt. */
export function startWorker(site) {
  const script = join(import.meta.dirname, "worker.py");
  const env = { ...ENV, PATH: `${ENV.PATH}:${process.env.PATH}` };
  const child = spawn(PYTHON, [script, site.master], { env, stdio: ["pipe", "pipe", "ignore"] });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();

  async function ask(...message) {
    child.stdin.write(`${JSON.stringify(message)}\n`);
    const { value, raised } = JSON.parse((await lines.next()).value);
    if (raised !== undefined) throw new Error(raised);
    return value;
  }

  return {
    ask,
    /** What our ext_pillar alone gives, with `settings` laid over Salt's options. */
    ext: (minion, stanza, settings = {}, name = "pillarclass") => ask("ext_pillar", minion, name, stanza, settings),
    stop: () => child.kill(),
  };
}
