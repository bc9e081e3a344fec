import type { Caches } from "../../base/caches.js";
import type { Profile, Timing } from "../../base/diagnostics/profile.js";
import { printable } from "../../base/diagnostics/render.js";

const MOST_NAMED = 5;

function slowest(timings: ReadonlyMap<string, Timing>, most: number): string {
  const sorted = [...timings].sort(([, left], [, right]) => right.milliseconds - left.milliseconds);
  const shown = sorted.slice(0, most).map(([name, { milliseconds }]) => `${name} ${Math.round(milliseconds)} ms`);
  return shown.join(", ") || "none";
}

/** Where a request's time went, for Salt's log. The counts are those of the engine's whole life. */
export function profileLine({ stages, files, calls }: Profile, caches: Caches): string {
  const counts = caches.counts();
  const totals = (["hits", "misses", "evictions"] as const).map(
    (name) => `${counts.reduce((sum, one) => sum + one[name], 0)} ${name}`,
  );
  const parts = [
    `stages: ${slowest(stages, stages.size)}`,
    `files: ${slowest(files, MOST_NAMED)}`,
    `Salt calls: ${slowest(calls, MOST_NAMED)}`,
    `caches: ${totals.join(", ")}`,
  ];
  return printable(parts.join("; "));
}
