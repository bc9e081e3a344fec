import type { ClassSettings } from "../../model/settings.js";
import { reclassFile } from "../../model/validators.generated.js";
import type { DocumentRules } from "../document/rules.js";
import type { MergeRules, TypeChange } from "../merge/rules.js";
import type { ReclassOptions } from "./config.js";
import { parseReclassText } from "./references.js";

export const RECLASS_SYNTAX: DocumentRules = {
  id: "reclass",
  yaml: "pyyaml",
  sections: { states: "applications", pillars: "parameters" },
  exportsFail: "the file",
  validate: reclassFile,
  foreignSections: { dialect: "saltclass", names: ["states", "pillars"] },
  expandsNames: false,
  dropsLastNewline: false,
  markers: "prefixes",
  parseText: parseReclassText,
};

function refusedTypeChanges(options: ReclassOptions): TypeChange[] {
  const nullOverrides = options.allow_none_override !== false;
  const allowed: readonly (readonly [TypeChange, boolean | undefined])[] = [
    ["map over list", false],
    ["list over map", false],
    ["scalar over map", options.allow_scalar_over_dict],
    ["scalar over list", options.allow_scalar_over_list],
    ["list over scalar", options.allow_list_over_scalar],
    ["map over scalar", options.allow_dict_over_scalar],
    ["null over map", nullOverrides || options.allow_scalar_over_dict],
    ["null over list", nullOverrides || options.allow_scalar_over_list],
  ];
  return allowed.filter(([, isAllowed]) => !isAllowed).map(([change]) => change);
}

export function reclassMerging({ lists = "append", listKeys }: ClassSettings, options: ReclassOptions): MergeRules {
  return {
    lists,
    listKeys,
    refusedTypeChanges: refusedTypeChanges(options),
    listsTakeInScalars: options.allow_list_over_scalar ?? false,
    overriddenReferences: options.ignore_overwritten_missing_references === false ? "must resolve" : "may be missing",
    afterFinal: options.strict_constant_parameters === false ? "ignored" : "error",
    guardsMapsAboveFinals: false,
    keysBecomeText: true,
    containersInText: true,
    paths: "keys",
  };
}
