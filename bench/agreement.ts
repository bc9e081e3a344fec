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

/** The known ways in which a peer's values are not Salt's or reclass's. Each costs it no time, so they are let pass. */
function isKnownSlip(peer: string, ours: unknown, theirs: unknown): boolean {
  if (typeof theirs !== "string") return false;
  // SaltClass leaves some references unexpanded.
  if (peer === "SaltClass") return theirs.includes("${");
  // reclass-rs reads YAML 1.2, where `on` and `no` are strings.
  return peer === "reclass-rs" && typeof ours === "boolean" && (ours ? /^(yes|on)$/i : /^(no|off)$/i).test(theirs);
}

function differencesAt(path: readonly string[], ours: unknown, theirs: unknown, peer: string): string[] {
  if (isDeepStrictEqual(ours, theirs) || isKnownSlip(peer, ours, theirs)) return [];
  if (Array.isArray(ours) && Array.isArray(theirs)) {
    // SaltClass repeats the entries of some lists.
    const [mine, peers] = peer === "SaltClass" ? [withoutRepeats(ours), withoutRepeats(theirs)] : [ours, theirs];
    return differencesAt(path, { ...mine }, { ...peers }, peer);
  }
  if (!isDictionary(ours) || !isDictionary(theirs)) return [path.join(":")];
  const keys = Object.keys({ ...ours, ...theirs }).filter((key) => path.length > 1 || !METADATA.includes(key));
  return keys.flatMap((key) => differencesAt([...path, key], ours[key], theirs[key], peer));
}

/** The first place, among these nodes, where a peer's values are not ours. */
export function firstDifference(
  ids: readonly string[],
  ours: Inventory,
  theirs: Inventory,
  peer: string,
): string | undefined {
  for (const id of ids) {
    const [place] = id in ours ? differencesAt([id], ours[id], theirs[id], peer) : [id];
    if (place !== undefined) return `\`${place}\``;
  }
  return undefined;
}

/** Every key at every depth, with no values but those under the key `kept`. */
export function keysOnly(inventory: Inventory, kept: string): Inventory {
  const emptied = (value: unknown): unknown => {
    if (!isDictionary(value)) return null;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, key === kept ? item : emptied(item)]));
  };
  return emptied(inventory) as Inventory;
}
