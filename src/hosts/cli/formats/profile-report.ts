import type { CacheCounts } from "../../../base/caches.js";
import type { Profile, Timing } from "../../../base/diagnostics/profile.js";
import { printable } from "../../../base/diagnostics/render.js";

const FILES_SHOWN = 10;
const COLUMN_WIDTH = 10;

type Row = readonly [name: string, ...figures: (string | number)[]];

function timingRows(timings: Iterable<readonly [string, Timing]>): Row[] {
  return [...timings]
    .sort(([, one], [, other]) => other.milliseconds - one.milliseconds)
    .map(([name, { milliseconds, count }]) => [printable(name), milliseconds.toFixed(1), count]);
}

function cacheRows(caches: readonly CacheCounts[]): Row[] {
  return caches
    .filter(({ hits, misses, entries }) => hits + misses + entries > 0)
    .map(({ name, hits, misses, evictions, bytes }) => [name, hits, misses, evictions, Math.ceil(bytes / 1024)]);
}

/** Where a command's time went. `whole` is in milliseconds, and leaves out the start of the program. */
export function profileText({ stages, files, calls }: Profile, whole: number, caches: readonly CacheCounts[]): string {
  const inStages = [...stages.values()].reduce((sum, { milliseconds }) => sum + milliseconds, 0);
  const totals: Row[] = [
    ["other", (whole - inStages).toFixed(1)],
    ["total", whole.toFixed(1)],
  ];
  const fileHeading = files.size > FILES_SHOWN ? `file (the slowest ${FILES_SHOWN} of ${files.size})` : "file";
  const tables: Row[][] = [
    [["stage", "ms", "times"], ...timingRows(stages), ...totals],
    [[fileHeading, "ms", "times"], ...timingRows(files).slice(0, FILES_SHOWN)],
    [["Salt call", "ms", "times"], ...timingRows(calls)],
    [["cache", "hits", "misses", "evictions", "KiB"], ...cacheRows(caches)],
  ];
  const filled = tables.filter((rows) => rows.length > 1);
  const width = Math.max(...filled.flat().map(([name]) => name.length));
  const line = ([name, ...figures]: Row): string =>
    `${name.padEnd(width)}${figures.map((figure) => String(figure).padStart(COLUMN_WIDTH)).join("")}\n`;
  return filled.map((rows) => `\n${rows.map(line).join("")}`).join("");
}
