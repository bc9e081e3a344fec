import { isList, isMap, type Key, type Value, type ValueMap } from "../../base/values/value.js";

/**
 * The key paths below which the master's `decrypt_pillar` opens PGP messages. That option is a map from each path to
 * its renderer, or a list of such maps and of bare paths.
 */
export function pathsThatSaltDecrypts(master: ValueMap | undefined): string[][] {
  const option = master?.get("decrypt_pillar") ?? null;
  const usualRenderer = master?.get("decrypt_pillar_default") ?? "gpg";
  const delimiter = String(master?.get("decrypt_pillar_delimiter") ?? ":");
  const entries = (isList(option) ? option : [option]).flatMap((entry): [Key, Value][] => {
    if (isMap(entry)) return [...entry];
    return typeof entry === "string" ? [[entry, null]] : [];
  });
  return entries
    .filter(([, renderer]) => (renderer || usualRenderer) === "gpg")
    .map(([path]) => String(path).split(delimiter));
}
