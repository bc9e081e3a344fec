import { distance } from "fastest-levenshtein";
import { closest } from "../../base/diagnostics/suggest.js";

/**
 * The candidate that `name` almost surely misspells. This decides whether a node fails, so it is stricter than a
 * suggestion: "port" is two edits from "host", and is another word. Case does not count.
 */
export function nearSpelling(name: string, candidates: Iterable<string>): string | undefined {
  const best = closest(name, candidates);
  if (best === undefined) return undefined;
  const [one, other] = [name.toLowerCase(), best.toLowerCase()];
  const isSwap = [...one].sort().join() === [...other].sort().join();
  const allowed = one.length >= 8 ? 2 : one.length >= 3 ? 1 : 0;
  return isSwap || distance(one, other) <= allowed ? best : undefined;
}
