import { distance } from "fastest-levenshtein";

/** Two neighbours swapped are one slip, and a likelier one than any other. */
function editsBetween(one: string, other: string): number {
  const edits = distance(one, other);
  return edits === 2 && [...one].sort().join() === [...other].sort().join() ? 0.5 : edits;
}

/** The candidate that `name` most likely misspells, if any is near. Case does not count. */
export function closest(name: string, candidates: Iterable<string>): string | undefined {
  const wanted = name.toLowerCase();
  let best: string | undefined;
  let bound = Math.min(4, Math.max(wanted.length > 3 ? 2 : 1, Math.floor(wanted.length / 4))) + 1;
  for (const candidate of candidates) {
    if (candidate === name || Math.abs(candidate.length - wanted.length) >= bound) continue;
    const edits = editsBetween(wanted, candidate.toLowerCase());
    if (edits < bound && edits < wanted.length) [best, bound] = [candidate, edits];
  }
  return best;
}

export function didYouMean(name: string, candidates: Iterable<string>): string | undefined {
  const best = closest(name, candidates);
  return best === undefined ? undefined : `did you mean "${best}"?`;
}

/** Help that always names a candidate, for a list that is too long to show. The words of a name may be in any order. */
export function nearest(name: string, candidates: readonly string[]): string {
  const sorted = (text: string): string => text.toLowerCase().split(/[_-]/).sort().join("_");
  const edits = (candidate: string): number =>
    Math.min(distance(name, candidate), distance(sorted(name), sorted(candidate)));
  const best = candidates.reduce((one, other) => (edits(other) < edits(one) ? other : one));
  return didYouMean(name, candidates) ?? `the nearest name is "${best}"`;
}
