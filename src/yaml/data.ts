import type { Source } from "../base/diagnostics/source.js";
import type { Value } from "../base/values/value.js";
import { readYaml } from "./read.js";
import type { Flavour } from "./scalars.js";

/** YAML that is only data: no tags of ours, and no references. Throws a `TreeError`. */
export function parseData(source: Source, flavour: Flavour = "salt"): Value {
  // With no tags to keep, nothing parsed is a Tag.
  return readYaml(source, { flavour, tags: [] }) as Value;
}
