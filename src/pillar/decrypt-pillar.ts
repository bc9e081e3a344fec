import { pythonStr } from "../base/values/python.js";
import { isList, isMap, type Key, type Value, type ValueMap } from "../base/values/value.js";

export interface DecryptPillarEntry {
  readonly path: readonly string[];
  readonly renderer: string;
}

/**
 * What the option `decrypt_pillar` asks for, among the master's `options`. It is a dictionary from key paths to
 * renderers, or a list of such pairs and of bare paths.
 */
export function decryptPillarEntries(options: ValueMap): DecryptPillarEntry[] {
  const written = options.get("decrypt_pillar") ?? [];
  const usual = options.get("decrypt_pillar_default") || "gpg";
  const delimiter = pythonStr(options.get("decrypt_pillar_delimiter") || ":");
  const pairsOf = (entry: Value): [Key, Value][] => (isMap(entry) ? [...entry] : [[pythonStr(entry), null]]);
  return (isList(written) ? written : [written])
    .flatMap(pairsOf)
    .map(([path, renderer]) => ({ path: pythonStr(path).split(delimiter), renderer: pythonStr(renderer || usual) }));
}
