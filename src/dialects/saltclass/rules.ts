import type { DocumentRules } from "../../document/rules.js";
import { saltclassFile } from "../../document/validators.generated.js";
import type { ClassSettings } from "../../hierarchy/settings.js";
import type { MergeRules } from "../../merge/rules.js";
import { saltclassParser } from "./references.js";

export function saltclassSyntax({ references }: ClassSettings): DocumentRules {
  return {
    id: `saltclass ${references}`,
    yaml: "salt",
    sections: { states: "states", pillars: "pillars" },
    validate: saltclassFile,
    foreignSections: { dialect: "reclass", names: ["applications", "parameters", "exports"] },
    expandsNames: true,
    dropsLastNewline: true,
    markers: "caret",
    parseText: saltclassParser(references === "both"),
  };
}

export function saltclassMerging({ lists = "unique", listKeys }: ClassSettings): MergeRules {
  return { lists, listKeys, overriding: undefined, keysBecomeText: false, containersInText: false, paths: "any" };
}
