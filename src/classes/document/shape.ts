/** Checks that a file is a map of sections, each of the right type. */

import { type Diagnostic, diagnostic, type Position } from "../../base/diagnostics/diagnostic.js";
import type { Source } from "../../base/diagnostics/source.js";
import { didYouMean } from "../../base/diagnostics/suggest.js";
import { pointerSegments } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import { describeType, Float, type Key, Opaque, revealed } from "../../base/values/value.js";
import { positionOf } from "../../yaml/places.js";
import { type Parsed, type ParsedMap, Tag } from "../../yaml/read.js";
import { OPTIONAL_TAG } from "./compile.js";
import { nearSpelling } from "./near-spelling.js";
import type { DocumentRules, ShapeError } from "./rules.js";
import { isUnknown } from "./unresolved.js";

const MISSING_SPACE = 'a key needs a space after its ":"';

/** A section of values may be one big secret. */
function untagged(section: Parsed | undefined): Parsed | undefined {
  return section instanceof Tag && section.name === "!secret" ? section.value : section;
}

/** The entries of `classes`, less the tag that lets one be missing. */
function withoutOptional(section: Parsed | undefined): Parsed | undefined {
  if (!Array.isArray(section)) return section;
  return section.map((entry: Parsed) => (entry instanceof Tag && entry.name === OPTIONAL_TAG ? entry.value : entry));
}

export function isEmpty(section: Parsed | undefined): boolean {
  if (section instanceof Map) return section.size === 0;
  return Array.isArray(section) ? section.length === 0 : section == null;
}

/** Whether `exports` is one of the file's sections. Where only queries judge it, it must be a map to count. */
export function hasExports(root: ParsedMap, rules: DocumentRules): boolean {
  const section = untagged(root.get("exports"));
  return rules.exportsFail === "the file" || section instanceof Map || isEmpty(section) || isUnknown(section);
}

/** As much of a value as the schema looks at. To ajv, any `Map` would pass as an empty object. */
function outline(parsed: Parsed, isEntry: boolean): unknown {
  if (parsed instanceof Tag) return Symbol.for(parsed.name);
  if (parsed instanceof Map) return {};
  if (Array.isArray(parsed)) return isEntry ? [] : parsed.map((entry) => outline(entry, true));
  const scalar = revealed(parsed);
  // What cannot be read may well be a name.
  if (scalar instanceof Opaque) return "";
  return scalar instanceof Float || typeof scalar === "bigint" ? 0 : scalar;
}

function outlineOfFile(root: Parsed, rules: DocumentRules): unknown {
  if (!(root instanceof Map)) return outline(root, true);
  const sections: Record<string, unknown> = {};
  for (const name of sectionNames(root, rules)) {
    const holdsValues = name === rules.sections.pillars || name === "exports";
    const written = root.get(name);
    const section = holdsValues ? untagged(written) : name === "classes" ? withoutOptional(written) : written;
    if (!isEmpty(section) && !isUnknown(section)) sections[name] = outline(section, false);
  }
  return sections;
}

function sectionNames(root: ParsedMap, rules: DocumentRules): string[] {
  const { states, pillars } = rules.sections;
  return ["classes", states, pillars, ...(hasExports(root, rules) ? ["exports"] : []), "environment", "schema"];
}

export function shapeFaults(root: Parsed, source: Source, rules: DocumentRules): Diagnostic[] {
  const { validate } = rules;
  const errors = validate(outlineOfFile(root, rules)) ? [] : (validate.errors ?? []);
  const faults = errors.map((error) => wrongType(error, root, source));
  if (!(root instanceof Map)) return faults;
  const known = sectionNames(root, rules);
  for (const key of root.keys()) {
    const name = pythonStr(key);
    if (!known.includes(name) && !/^(?:[_.]|x-)/.test(name)) faults.push(unknownSection(key, root, known, rules));
  }
  return faults;
}

function wrongType({ instancePath, parentSchema }: ShapeError, root: Parsed, source: Source): Diagnostic {
  const [section, index] = pointerSegments(instancePath);
  const fault = (subject: string, culprit: Parsed, position: Position | undefined): Diagnostic => {
    const actual = culprit instanceof Tag ? `tagged ${culprit.name}` : describeType(culprit as Key);
    const message = `${subject} must be ${parentSchema?.title}, not ${actual}`;
    const firstContent = Math.max(0, source.text.search(/^ *[^\s#-]|^ *- /m));
    const help = shapeHelp(section, index, culprit);
    const code = culprit instanceof Tag ? "invalid-tag" : "invalid-document";
    return diagnostic("error", code, message, [position ?? source.position(firstContent)], help);
  };
  if (section === undefined) return fault("the file", root, undefined);
  const value = (root as ParsedMap).get(section) ?? null;
  if (index === undefined) return fault(`"${section}"`, value, positionOf(root as ParsedMap, section));
  const list = value as readonly Parsed[];
  return fault(`each entry of "${section}"`, list[Number(index)] ?? null, positionOf(list, index));
}

function shapeHelp(section: string | undefined, index: string | undefined, culprit: Parsed): string | undefined {
  if (culprit instanceof Tag && culprit.name === OPTIONAL_TAG) return 'it goes before one name in "classes"';
  if (culprit instanceof Tag) return "tags go on the keys inside the pillars";
  if (section === undefined) return typeof culprit === "string" ? MISSING_SPACE : undefined;
  if (index !== undefined) return culprit === null ? 'delete the empty "-"' : "quote it if it is a name";
  if (typeof culprit !== "string") return undefined;
  const isListed = ["classes", "states", "applications"].includes(section);
  return isListed ? `write it as a list: ${section}: [${culprit}]` : MISSING_SPACE;
}

function unknownSection(key: Key, root: ParsedMap, known: readonly string[], rules: DocumentRules): Diagnostic {
  const name = pythonStr(key);
  const { dialect, names } = rules.foreignSections;
  const advice = `the sections are ${known.join(", ")}; a key that starts with "x-" is ignored`;
  let help = didYouMean(name, known) ?? advice;
  if (name === "exports") help = "it is one only where it is a map";
  if (names.includes(name)) {
    help = `that is a ${dialect} section: try --dialect ${dialect}, or set "dialect: ${dialect}" in pillarclass.yml`;
  }
  const position = positionOf(root, key);
  const unknown = diagnostic("warning", "unknown-key", `"${name}" is not a section`, position ? [position] : [], help);
  // reclass ignores any other key, but one that is nearly a section's name has lost that section.
  return nearSpelling(name, known) === undefined ? unknown : { ...unknown, usual: "error" };
}
