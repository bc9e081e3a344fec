import { toJson } from "../base/values/json.js";
import type { Value } from "../base/values/value.js";
import { toYaml } from "./write.js";

export const DATA_FORMATS = ["yaml", "json"] as const;
export type DataFormat = (typeof DATA_FORMATS)[number];

export const JSON_INDENT = "  ";

export function formatData(value: Value, format: DataFormat): string {
  return format === "json" ? `${toJson(value, JSON_INDENT)}\n` : toYaml(value);
}
