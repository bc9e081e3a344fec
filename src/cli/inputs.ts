import { readFileSync } from "node:fs";
import { type SourceFile, startOf } from "../diagnostics/source.js";
import { diagnosticsOf, fault } from "../diagnostics/tree-error.js";
import type { InputsOf } from "../inspect/select.js";
import { decodeFile, unreadable } from "../sources/text.js";
import { keyText } from "../values/json.js";
import { lookupOf } from "../values/lookup.js";
import { describeType, EMPTY_MAP, isMap, type Value, type ValueMap } from "../values/value.js";
import { parseData } from "../yaml/data.js";
import { parseJson } from "../yaml/json-data.js";
import { positionOf } from "../yaml/places.js";
import type { TreeOptions } from "./options.js";

/** JSON first, because YAML 1.1 reads some of it differently: `1e3` would be text. */
function parse(source: SourceFile): Value {
  try {
    return parseJson(source);
  } catch (error) {
    if (diagnosticsOf(error).some(({ code }) => code !== "yaml-syntax")) throw error;
    if (source.file.endsWith(".json") && /^\s*[[{]/.test(source.text)) throw error;
    return parseData(source);
  }
}

function readMap(file: string | undefined): ValueMap {
  if (file === undefined) return EMPTY_MAP;
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw unreadable(file, error);
  }
  const data = parse(decodeFile(file, bytes)) ?? EMPTY_MAP;
  if (isMap(data)) return data;
  throw fault("invalid-document", `the file must be a map, not ${describeType(data)}`, [startOf(file)]);
}

/** Reads the files of `--grains`, `--grains-by-node` and `--pillar`. Throws a `TreeError`. */
export function readInputs(options: TreeOptions): InputsOf {
  const common = readMap(options.grains);
  const pillar = lookupOf(readMap(options.pillar));
  const byNode = readMap(options.grainsByNode);
  const grainsById = new Map<string, ValueMap>();
  for (const [id, grains] of byNode) {
    if (isMap(grains)) grainsById.set(keyText(id), common.size === 0 ? grains : new Map([...common, ...grains]));
    else if (grains !== null) {
      const position = positionOf(byNode, id) ?? startOf(options.grainsByNode ?? "");
      const message = `the grains of "${keyText(id)}" must be a map, not ${describeType(grains)}`;
      throw fault(
        "invalid-document",
        message,
        [position],
        "Salt writes this for a minion that did not answer: delete its entry",
      );
    }
  }
  return (id) => ({ grains: lookupOf(grainsById.get(id) ?? common), pillar });
}
