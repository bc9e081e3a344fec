import type { Source } from "../../base/diagnostics/source.js";
import type { Key, Value } from "../../base/values/value.js";
import { parsePlacedJson } from "../../yaml/json-data.js";

/** A dictionary from JSON. Unlike one from YAML, its key order does not count when Salt compares it. */
export class JsonObject extends Map<Key, Value> {}

/** Salt's `json` renderer. Throws a `TreeError`. */
export function renderJson(source: Source): Value {
  // Blanking the shebang keeps every offset.
  const text = source.text.replace(/^#!.*/, (line) => " ".repeat(line.length));
  if (text.trim() === "") return null;
  const body: Source = { file: source.file, text, position: (offset, end) => source.position(offset, end) };
  return parsePlacedJson(body, () => new JsonObject());
}
