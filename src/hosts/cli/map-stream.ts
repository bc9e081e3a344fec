import { JsonWriter, scalarJson } from "../../base/values/json.js";
import type { Value } from "../../base/values/value.js";
import { type DataFormat, JSON_INDENT } from "../../yaml/format.js";
import { toYaml } from "../../yaml/write.js";

/** Writes one large map an entry at a time, to the same text as if it were written whole. */
export class MapStream {
  private readonly json = new JsonWriter(JSON_INDENT);
  isEmpty = true;

  constructor(private readonly format: DataFormat) {}

  entry(key: string, value: Value): string {
    const opening = this.isEmpty ? "{" : ",";
    this.isEmpty = false;
    if (this.format === "yaml") return toYaml(new Map([[key, value]]));
    return `${opening}\n${JSON_INDENT}${scalarJson(key)}: ${this.json.write(value, `\n${JSON_INDENT}`)}`;
  }

  end(): string {
    if (this.isEmpty) return "{}\n";
    return this.format === "json" ? "\n}\n" : "";
  }
}
