import type { DocumentRules } from "../../document/rules.js";
import { reclassFile } from "../../document/validators.generated.js";
import type { ClassSettings } from "../../hierarchy/settings.js";
import type { MergeRules } from "../../merge/rules.js";
import type { ReclassOptions } from "./config.js";
import { parseReclassText } from "./references.js";

export const RECLASS_SYNTAX: DocumentRules = {
  id: "reclass",
  yaml: "pyyaml",
  sections: { states: "applications", pillars: "parameters", exports: "exports" },
  validate: reclassFile,
  foreignSections: { dialect: "saltclass", names: ["states", "pillars"] },
  expandsNames: false,
  dropsLastNewline: false,
  markers: "prefixes",
  parseText: parseReclassText,
};

export function reclassMerging({ lists = "append", listKeys }: ClassSettings, options: ReclassOptions): MergeRules {
  const nullOverrides = options.allow_none_override !== false;
  const scalarOverMap = options.allow_scalar_over_dict ?? false;
  const scalarOverList = options.allow_scalar_over_list ?? false;
  return {
    lists,
    listKeys,
    overriding: {
      allowed: {
        "scalar over map": scalarOverMap,
        "scalar over list": scalarOverList,
        "list over scalar": options.allow_list_over_scalar ?? false,
        "map over scalar": options.allow_dict_over_scalar ?? false,
        "null over map": nullOverrides || scalarOverMap,
        "null over list": nullOverrides || scalarOverList,
      },
      missingReferences: options.ignore_overwritten_missing_references === false ? "error" : "ignore",
      finalValues: options.strict_constant_parameters === false ? "ignore" : "error",
    },
    keysBecomeText: true,
    containersInText: true,
    paths: "keys",
  };
}
