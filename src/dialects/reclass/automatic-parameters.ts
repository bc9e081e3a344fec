import { type Document, emptyDocument } from "../../document/document.js";
import type { Settings } from "../../engine/settings.js";
import type { Key, Value, ValueMap } from "../../values/value.js";

function mapOf(entries: Readonly<Record<string, Value>>): ValueMap {
  return new Map<Key, Value>(Object.entries(entries));
}

/** reclass's `_reclass_` parameter, as a layer between the mapped classes and the node's own. */
export function automaticParameters(id: string, node: Document, settings: Settings): Document | undefined {
  if (!settings.automaticParameters) return undefined;
  const parts = id.split(".");
  const name = mapOf({ full: id, short: parts[0] ?? id, path: parts.join("/"), parts });
  const environment = node.environment?.written ?? settings.defaultEnvironment;
  return { ...emptyDocument("(automatic parameters)"), pillars: mapOf({ _reclass_: mapOf({ environment, name }) }) };
}
