/** The files that a caller names beside a tree. Each function throws a `TreeError`. */

import { readFileSync } from "node:fs";
import { type SourceFile, startOf } from "../base/diagnostics/source.js";
import { diagnosticsOf, fault } from "../base/diagnostics/tree-error.js";
import { keyText } from "../base/values/json.js";
import { describeType, EMPTY_MAP, isList, isMap, type Value, type ValueMap } from "../base/values/value.js";
import { decodeFile, unreadable } from "../sources/text.js";
import { parseData } from "../yaml/data.js";
import { parseJson } from "../yaml/json-data.js";
import { positionOf } from "../yaml/places.js";

const LOOKS_LIKE_JSON = /^\s*[[{]/;

export function readSource(file: string): SourceFile {
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw unreadable(file, error);
  }
  return decodeFile(file, bytes);
}

/** JSON first, because YAML 1.1 reads some of it differently: `1e3` would be text. */
function parse(source: SourceFile): Value {
  try {
    return parseJson(source);
  } catch (error) {
    if (diagnosticsOf(error).some(({ code }) => code !== "yaml-syntax")) throw error;
    if (source.file.endsWith(".json") && LOOKS_LIKE_JSON.test(source.text)) throw error;
    return parseData(source);
  }
}

/** A YAML or JSON map. */
export function readMap(file: string): ValueMap {
  const data = parse(readSource(file)) ?? EMPTY_MAP;
  if (isMap(data)) return data;
  throw fault("invalid-document", `the file must be a map, not ${describeType(data)}`, [startOf(file)]);
}

/** A map from each minion's id to a map, as `salt '*' grains.items --static --out=json` writes. */
export function readMapsById(file: string, what: "grains" | "pillar"): Map<string, ValueMap> {
  const all = readMap(file);
  const byId = new Map<string, ValueMap>();
  for (const [key, value] of all) {
    const own = value ?? EMPTY_MAP;
    if (!isMap(own)) {
      const message = `the ${what} of "${keyText(key)}" must be a map, not ${describeType(own)}`;
      const help = "Salt writes this for a minion that did not answer: delete its entry";
      throw fault("invalid-document", message, [positionOf(all, key) ?? startOf(file)], help);
    }
    byId.set(keyText(key), own);
  }
  return byId;
}

/** One id a line, a JSON list, or the accepted minions in the output of `salt-key --out=json`. */
export function readIds(file: string): string[] {
  const source = readSource(file);
  return LOOKS_LIKE_JSON.test(source.text) ? idsInJson(source) : idsInLines(source);
}

function idsInJson(source: SourceFile): string[] {
  const data = parseJson(source);
  const ids = isMap(data) ? data.get("minions") : data;
  if (isList(ids) && ids.every((id) => typeof id === "string")) return [...ids];
  const message = 'the file must be a list of ids, or have one under "minions"';
  throw fault("invalid-document", message, [startOf(source.file)], "salt-key --list=accepted --out=json writes one");
}

function idsInLines(source: SourceFile): string[] {
  const heading = source.text.search(/^\S*(?:(?:Accepted|Denied|Unaccepted|Rejected) Keys|minions):/m);
  if (heading >= 0) {
    const message = "this line is one of salt-key's headings, and not an id";
    throw fault("invalid-document", message, [source.position(heading)], "give salt-key the option --out=json");
  }
  const lines = source.text.split("\n").map((line) => line.trim());
  return lines.filter((line) => line !== "" && !line.startsWith("#"));
}
