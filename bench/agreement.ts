import { isDeepStrictEqual } from "node:util";

/** Each node's values, as JSON gives them. */
export type Inventory = Readonly<Record<string, unknown>>;

/** Each tool has metadata of its own, and the two reclasses disagree on `_reclass_` for an id with dots. */
const METADATA = ["__saltclass__", "__reclass__", "_reclass_"];

function isDictionary(value: unknown): value is Inventory {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function withoutRepeats(list: readonly unknown[]): unknown[] {
  return [...new Map(list.map((entry) => [JSON.stringify(entry), entry])).values()];
}

function differenceAt(path: readonly string[], ours: unknown, theirs: unknown, isSaltClass: boolean): string[] {
  if (isDeepStrictEqual(ours, theirs)) return [];
  if (isSaltClass && typeof theirs === "string" && theirs.includes("${")) return [];
  if (Array.isArray(ours) && Array.isArray(theirs)) {
    const [mine, peers] = isSaltClass ? [withoutRepeats(ours), withoutRepeats(theirs)] : [ours, theirs];
    return differenceAt(path, { ...mine }, { ...peers }, isSaltClass);
  }
  if (!isDictionary(ours) || !isDictionary(theirs)) return [path.join(":")];
  const keys = Object.keys({ ...ours, ...theirs }).filter((key) => path.length > 1 || !METADATA.includes(key));
  return keys.flatMap((key) => differenceAt([...path, key], ours[key], theirs[key], isSaltClass));
}

/**
 * The first place, among these nodes, where a peer's values are not ours. Two known faults of SaltClass are let pass:
 * it repeats the entries of some lists, and it leaves some references unexpanded.
 */
export function firstDifference(
  ids: readonly string[],
  ours: Inventory,
  theirs: Inventory,
  peer: string,
): string | undefined {
  for (const id of ids) {
    const [place] = id in ours ? differenceAt([id], ours[id], theirs[id], peer === "SaltClass") : [id];
    if (place !== undefined) return `\`${place}\``;
  }
  return undefined;
}
