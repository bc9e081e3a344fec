import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import { readFast } from "./fast-reader.js";
import { readFully } from "./full-reader.js";
import type { Parsed, ReadOptions } from "./parsed.js";
import { setExtents } from "./places.js";

export { type Parsed, type ParsedMap, type ReadOptions, Tag } from "./parsed.js";

/** Reads one YAML document as Salt's loader or PyYAML does. Throws a `TreeError`; adds to `warnings`. */
export function readYaml(source: Source, options: ReadOptions, warnings: Diagnostic[] = []): Parsed {
  const reading = readFast(source, options) ?? readFully(source, options);
  setExtents(source, reading.extents);
  for (const warning of reading.warnings) warnings.push(warning);
  return reading.value;
}
