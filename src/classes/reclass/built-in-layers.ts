import type { Lookup } from "../../base/values/lookup.js";
import type { Key, Value, ValueMap } from "../../base/values/value.js";
import { type Document, emptyDocument } from "../document/document.js";

function mapOf(entries: Readonly<Record<string, Value>>): ValueMap {
  return new Map<Key, Value>(Object.entries(entries));
}

/** The `_reclass_` parameter. A composed id starts with its folders, so its own name is its last part. */
export function automaticParameters(id: string, environment: string, isComposed: boolean): Document {
  const parts = id.split(".");
  const name = mapOf({ full: id, short: parts.at(isComposed ? -1 : 0) ?? id, path: parts.join("/"), parts });
  return { ...emptyDocument("(automatic parameters)"), pillars: mapOf({ _reclass_: mapOf({ environment, name }) }) };
}

/** Salt's pillar so far, for `propagate_pillar_data_to_reclass`. Its values are data, and hold no references. */
export function propagatedPillar(pillar: Lookup | undefined): Document {
  return { ...emptyDocument("(Salt's pillar)"), pillars: pillar?.all() };
}
