import { DIALECT_NAMES } from "../../src/dialects/dialects.js";
import { FORMS } from "../fleet/write.js";
import { median, outputOf, python } from "../processes.js";
import { count, faster, figure, type Result } from "../result.js";
import type { Workspace } from "../workspace.js";

const MEMORY_LIMIT_MB = 300;
/** Level means that the peak rises by no more than this once every node has been served. */
const LEVEL_PERCENT = 10;

export async function* warm(workspace: Workspace): AsyncGenerator<Result> {
  for (const form of FORMS) {
    const trees = [await workspace.tree(form), await workspace.tree(form === "reclass" ? "saltclass" : form)];
    const times: { ours: number[]; salt: number[] } = JSON.parse(
      outputOf(...python("salt", "salt_requests.py"), "warm", ...trees),
    );
    const target = form === "templated" ? 200 : 400;
    yield faster("a warm request from Salt", form, median(times.ours), ["SaltClass", median(times.salt)], target);
  }
}

export async function* memory(workspace: Workspace): AsyncGenerator<Result> {
  const nodes = workspace.nodes * 10;
  for (const form of DIALECT_NAMES) {
    const tree = await workspace.tree(form, nodes);
    const bytes: number[] = JSON.parse(outputOf(...python("salt", "salt_requests.py"), "memory", tree));
    const peaks = bytes.map((peak) => peak / 1e6);
    const peak = Math.max(...peaks);
    const rise = (peak / Math.max(...peaks.slice(0, peaks.length / 2)) - 1) * 100;
    yield {
      measure: `peak memory, ${count(nodes * 2)} requests on ${count(nodes)} nodes`,
      form,
      ours: `${figure(peak)} MB`,
      against: `after each tenth: ${peaks.map(Math.round).join(", ")}`,
      outcome: `${rise.toFixed(1)}% more in the second half`,
      target: `under ${MEMORY_LIMIT_MB} MB; at most ${LEVEL_PERCENT}%`,
      met: peak < MEMORY_LIMIT_MB && rise <= LEVEL_PERCENT,
    };
  }
}
