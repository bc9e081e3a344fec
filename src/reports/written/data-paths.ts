/** Where a file's YAML spells a key: as a key, in a reference, a schema, a target, a state's argument or a setting. */

import { SourceFile } from "../../base/diagnostics/source.js";
import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import type { DocumentRules } from "../../classes/document/rules.js";
import type { Unresolved } from "../../classes/document/unresolved.js";
import { WrittenScalar } from "../../classes/document/written-scalar.js";
import { referencesIn } from "../find/written-uses.js";
import { isAt, type OutlineScalar } from "./outline.js";
import { FILLER, keysOf, pillarTestsIn, slice, starred, type Word, type WordPath, type WrittenWord } from "./words.js";
import type { WrittenFile } from "./written-file.js";

export interface DataPath {
  /** A `pattern` is a setting's path, whose `*` is a glob and not computed text. */
  readonly kind: "sets" | "reads" | "pattern";
  readonly keys: WordPath;
}

/** The arguments of Salt's states whose value is a path in the pillar. */
export const PILLAR_ARGUMENTS: readonly string[] = ["contents_pillar", "dataset_pillar"];

const PATH_SETTINGS: readonly string[] = ["unique", "hide", "show", "decrypt_pillar"];

function reads(keys: WordPath): DataPath {
  return { kind: "reads", keys };
}

/** The paths of the references in some text. The dialect's own parser says which are live. */
export function referencesOf(word: WrittenWord, syntax: DocumentRules): WordPath[] {
  if (!word.text.includes("$")) return [];
  const isDoubleQuoted = word.place.source.text[word.place.start - 1] === '"';
  const text = isDoubleQuoted ? word.text.replaceAll("\\\\", " \\") : word.text;
  const scalar = new WrittenScalar(new SourceFile("", text), 0, text);
  const defaults: WordPath[] = [];
  let searched = 0;
  const readDefault = (written: string): Unresolved => {
    if (!written.includes("$")) return null;
    const at = text.indexOf(written, Math.max(searched, text.search(/\?\?|::/)));
    searched = at + written.length;
    if (at > 0) defaults.push(...referencesOf(slice(word, at, searched), syntax));
    return null;
  };
  try {
    const paths = referencesIn(syntax.parseText(text, { scalar, readDefault })).flatMap((reference) => {
      const { written } = reference;
      const path = reference.path.map((part) => (typeof part === "string" ? part : FILLER.repeat(part.written.length)));
      // A query gives all its operands its own position.
      const starts = written.startsWith("$")
        ? [text.indexOf(written, reference.position().start) + 2]
        : Array.from(text.matchAll(/self:[^\s\]]+/gi)).flatMap((self) => (self[0] === written ? self.index + 5 : []));
      return starts.map((start) =>
        keysOf({ ...slice(word, start, start + path.join("").length), text: path.join("") }),
      );
    });
    return [...paths, ...defaults];
  } catch (error) {
    // A node that loads such text fails, and so stops the rename.
    diagnosticsOf(error);
    return [];
  }
}

/** The key that a part of a JSON Schema describes or requires. */
function schemaPath(scalar: OutlineScalar): WordPath {
  const keys: Word[] = [];
  const { trail, isKey } = scalar;
  for (let depth = 1; depth < trail.length; depth++) {
    const [keyword, next] = [trail[depth]?.text ?? "", trail[depth + 1]];
    if (keyword === "required") return isKey ? [] : [...keys, starred(scalar)];
    if (keyword === "properties" && next !== undefined) keys.push(next);
    else if (/^(?:items|(?:additional|pattern)Properties)$/.test(keyword)) keys.push({ text: "*" });
    else if (!/^(?:(?:all|any|one)Of|if|then|else|not|\d+)$/.test(keyword)) return [];
    if (keyword === "properties" || keyword === "patternProperties") depth++;
  }
  return isKey && keys.at(-1) === trail.at(-1) ? keys : [];
}

function classPaths(scalar: OutlineScalar, syntax: DocumentRules): DataPath[] {
  const [section, ...keys] = scalar.trail;
  if (section?.text === "schema") return [reads(schemaPath(scalar))];
  if (!scalar.isKey || section?.text !== syntax.sections.pillars) return [];
  const unmarked = (key: Word): Word =>
    syntax.markers === "prefixes" && key.place && /^[~=]/.test(key.text) ? slice({ ...key, place: key.place }, 1) : key;
  return [{ kind: "sets", keys: keys.map(unmarked) }];
}

/** A target is a path where its list has `match: pillar`, and may hold paths otherwise. */
function targetPaths(scalar: OutlineScalar): DataPath[] {
  if (scalar.isKey && scalar.trail.length === 2) return pillarTestsIn(scalar).map(reads);
  const place = scalar.trail[1]?.place;
  const matchesPillar = isAt(scalar, undefined, undefined, undefined, "match") && /^pillar(?:_\w+)?$/.test(scalar.text);
  if (!matchesPillar || place === undefined) return [];
  return [reads(keysOf({ text: place.source.text.slice(place.start, place.end), place }))];
}

function settingPaths(scalar: OutlineScalar): DataPath[] {
  const [setting, entry] = scalar.trail;
  if (setting?.text === "nodegroups") return pillarTestsIn(scalar).map(reads);
  if (entry === undefined) return [];
  // An entry of a list has no place of its own, and the key of a map has.
  const isPath = scalar.isKey || entry.place === undefined;
  if (PATH_SETTINGS.includes(setting?.text ?? "") && isPath) return [{ kind: "pattern", keys: keysOf(scalar) }];
  if (setting?.text !== "list_keys" || scalar.isKey || entry.place === undefined) return [];
  return [{ kind: "pattern", keys: [...keysOf({ ...entry, place: entry.place }), { text: "*" }, scalar] }];
}

/** `nesting` holds the keys that an `include` puts an SLS file's data under. */
export function dataPathsAt(scalar: OutlineScalar, { kind, syntax }: WrittenFile, nesting: WordPath): DataPath[] {
  const { trail, isKey, isUnsafe } = scalar;
  if (kind === "settings") return settingPaths(scalar);
  if (kind.endsWith("top")) return targetPaths(scalar);
  if (kind === "state") {
    const isArgument = !isKey && trail.slice(-2).some((key) => PILLAR_ARGUMENTS.includes(key.text));
    // A rename does not tell the top from the other files of states.
    return isArgument ? [reads(keysOf(scalar))] : targetPaths(scalar);
  }
  if (kind === "pillar") {
    const isNesting = !isKey && isAt(scalar, "include", undefined, undefined, "key");
    if (isNesting) return [{ kind: "sets", keys: [...nesting, ...keysOf(scalar)] }];
    return isKey && trail[0]?.text !== "include" ? [{ kind: "sets", keys: [...nesting, ...trail] }] : [];
  }
  if (syntax === undefined) return [];
  const references = isKey || isUnsafe || trail[0]?.text === "schema" ? [] : referencesOf(scalar, syntax);
  return [...(kind === "class" ? classPaths(scalar, syntax) : []), ...references.map(reads)];
}

export function dataPathsOf(file: WrittenFile, nesting: WordPath): DataPath[] {
  return file.outline().flatMap((scalar) => dataPathsAt(scalar, file, nesting));
}
