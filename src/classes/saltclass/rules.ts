import type { ClassSettings } from "../../model/settings.js";
import { saltclassFile } from "../../model/validators.generated.js";
import type { DocumentRules } from "../document/rules.js";
import { LATER_VALUE_WINS, type MergeRules } from "../merge/rules.js";
import { saltclassParser } from "./references.js";

export function saltclassSyntax({ references }: ClassSettings): DocumentRules {
  return {
    id: `saltclass ${references}`,
    yaml: "salt",
    sections: { states: "states", pillars: "pillars" },
    exportsFail: "the query",
    validate: saltclassFile,
    foreignSections: { dialect: "reclass", names: ["applications", "parameters"] },
    expandsNames: true,
    dropsLastNewline: true,
    markers: "caret",
    parseText: saltclassParser(references === "both"),
  };
}

export function saltclassMerging({ lists = "unique", listKeys }: ClassSettings): MergeRules {
  return { lists, listKeys, ...LATER_VALUE_WINS, keysBecomeText: false, containersInText: false, paths: "any" };
}
