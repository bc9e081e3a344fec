/** The files that stand in for Salt, as Salt prints them or as people type them. Each function throws a `TreeError`. */

import { readFileSync } from "node:fs";
import { diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import { SourceFile, startOf } from "../base/diagnostics/source.js";
import { diagnosticsOf, fault, TreeError } from "../base/diagnostics/tree-error.js";
import { keyText } from "../base/values/json.js";
import { describeType, EMPTY_MAP, isList, isMap, type Value, type ValueMap } from "../base/values/value.js";
import { decodeFile, unreadable } from "../sources/text.js";
import { parseData } from "../yaml/data.js";
import { parsePlacedJson } from "../yaml/json-data.js";
import { positionOf } from "../yaml/places.js";

export type InputKind = "grains" | "pillar";

const LOOKS_LIKE_JSON = /^\s*[[{]/;

/** `salt-call` prints its answer under this key. */
const SALT_CALL_KEY = "local";

/** Salt gives these to every minion, and never inside another grain. */
const CORE_GRAINS = ["os_family", "osfinger", "saltversion", "saltpath", "kernelrelease"];

export function readSource(file: string): SourceFile {
  let bytes: Uint8Array;
  try {
    bytes = readFileSync(file);
  } catch (error) {
    throw unreadable(file, error);
  }
  return decodeFile(file, bytes);
}

/**
 * Without `--static`, Salt prints one JSON object for each minion. In one JSON value a `{` never follows a `}`, and no
 * string holds a line break, so the objects can be joined where they meet. Every offset stays as it was.
 */
function withObjectsJoined(source: SourceFile): SourceFile {
  return new SourceFile(source.file, source.text.replace(/\}(\s*\n)\{/g, ",$1 "));
}

/** JSON is tried first, because YAML 1.1 reads some of it differently: `1e3` would be text. */
function parse(source: SourceFile): Value {
  if (!LOOKS_LIKE_JSON.test(source.text)) return parseData(source);
  try {
    return parsePlacedJson(withObjectsJoined(source), () => new Map());
  } catch (error) {
    const isSyntax = diagnosticsOf(error).every(({ code }) => code.endsWith("-syntax"));
    if (!isSyntax || source.file.endsWith(".json")) throw error;
    return parseData(source);
  }
}

/** What `salt` prints in the place of data, or beside it, each with what it means and its cure. */
const NOT_DATA: readonly (readonly [pattern: RegExp, message: string, help: string])[] = [
  [/^\S+:\n +-{10}$/m, "this is Salt's output for people, and no data", "run Salt's command again with --out=json"],
  [/^No minions matched the target/m, "Salt found no minion for its target", "run Salt's command again"],
];

/** Salt's last words on standard error, where a minion did not answer. That minion's own entry says more. */
const SALT_COMPLAINT = /(?<=\n)ERROR: Minions returned with non-zero exit code\s*$/;

/** A map as Salt prints it, or as a person writes it. */
function parseOutput(source: SourceFile): ValueMap {
  for (const [pattern, message, help] of NOT_DATA) {
    const offset = source.text.search(pattern);
    if (offset >= 0) throw fault("invalid-document", message, [source.position(offset)], help);
  }
  return parseMap(new SourceFile(source.file, source.text.replace(SALT_COMPLAINT, "")));
}

export function parseMap(source: SourceFile): ValueMap {
  const data = parse(source) ?? EMPTY_MAP;
  if (isMap(data)) return data;
  throw fault("invalid-document", `the file must be a map, not ${describeType(data)}`, [startOf(source.file)]);
}

function saltCallAnswer(map: ValueMap): ValueMap | undefined {
  const answer = map.size === 1 ? map.get(SALT_CALL_KEY) : undefined;
  return isMap(answer) ? answer : undefined;
}

/** For a map by id that was given in the place of one minion's map. Templates would find nothing in it. */
export function mapIsByNode(kind: InputKind, map: ValueMap, id: string): TreeError {
  const message = `the ${kind} hold an entry for the minion "${id}", and not one minion's ${kind}`;
  const position = positionOf(map, id);
  return fault("invalid-document", message, position ? [position] : [], `give this file to --${kind}-by-node`);
}

/** One minion's map, bare or as `salt-call` prints it. */
export function parseOneMinion(source: SourceFile, kind: InputKind): ValueMap {
  const all = parseOutput(source);
  const map = saltCallAnswer(all) ?? all;
  if (kind === "pillar" || map.has("id") || CORE_GRAINS.some((name) => map.has(name))) return map;
  for (const [key, value] of map) {
    const isMinion = isMap(value) && (value.get("id") === key || CORE_GRAINS.some((name) => value.has(name)));
    if (isMinion) throw mapIsByNode(kind, map, keyText(key));
  }
  return map;
}

/** A map from each minion's id to a map, as `salt '*' grains.items --out=json` prints it. */
export function parseByNode(source: SourceFile, kind: InputKind): Map<string, ValueMap> {
  if (source.text.trim() === "") {
    const help = "a command that failed leaves such a file; if no minion is meant, write {}";
    throw fault("invalid-document", "the file is empty", [startOf(source.file)], help);
  }
  const all = parseOutput(source);
  const answer = saltCallAnswer(all);
  const ownId = answer?.get("id");
  if (kind === "grains" && answer !== undefined && typeof ownId === "string") return new Map([[ownId, answer]]);
  const entries = Array.from(all, ([key, value]) => ({ key, id: keyText(key), value: value ?? EMPTY_MAP }));
  const silent = entries.filter(({ value }) => !isMap(value));
  if (silent.length === 0) return new Map(entries.map(({ id, value }) => [id, value as ValueMap]));
  const positionsOf = ({ key }: (typeof entries)[number]): Position[] => [positionOf(all, key) ?? startOf(source.file)];
  // Salt prints false, or a sentence, for a minion that did not answer.
  const other = silent.find(({ value }) => value !== false && !(typeof value === "string" && /\s/.test(value)));
  if (other !== undefined) {
    const message = `the ${kind} of "${other.id}" must be a map, not ${describeType(other.value)}`;
    throw fault("invalid-document", message, positionsOf(other), `if the file is one minion's, give it to --${kind}`);
  }
  const help = "ask it again, or delete its entry";
  throw new TreeError(
    silent.map((entry) => {
      const message = `the minion "${entry.id}" did not answer, so the file lacks its ${kind}`;
      return diagnostic("error", "invalid-document", message, positionsOf(entry), help);
    }),
  );
}

/** Ids in lines, a JSON list, or the accepted minions in the output of `salt-key --out=json`. */
export function parseIds(source: SourceFile): string[] {
  return LOOKS_LIKE_JSON.test(source.text) ? idsInJson(source) : idsInLines(source);
}

function idsInJson(source: SourceFile): string[] {
  const data = parse(source);
  const ids = isMap(data) ? data.get("minions") : data;
  if (isList(ids) && ids.every((id) => typeof id === "string")) return [...ids];
  const message = 'the file must be a list of ids, or have one under "minions"';
  throw fault("invalid-document", message, [startOf(source.file)], "salt-key --list=accepted --out=json writes one");
}

/** A line may be an entry of a YAML list, hold ids with commas between them, and end in a comment. */
function idsInLines(source: SourceFile): string[] {
  const heading = source.text.search(/^\S*(?:(?:Accepted|Denied|Unaccepted|Rejected) Keys|minions):/m);
  if (heading >= 0) {
    const message = "this line is one of salt-key's headings, and not an id";
    throw fault("invalid-document", message, [source.position(heading)], "give salt-key the option --out=json");
  }
  return Array.from(source.text.matchAll(/^.+/gm)).flatMap(({ 0: line, index }) => {
    const words = line.replace(/(?:^|\s)#.*|^---\s*$/, "").replace(/^\s*- /, "");
    const ids = words.split(",").flatMap((word) => word.trim().replace(/^(["'])(.*)\1$/, "$2") || []);
    if (!ids.some((id) => /[\s;#"'*\p{Cc}]|:$/u.test(id))) return ids;
    const position = source.position(index, index + line.length);
    throw fault("invalid-document", "this line is not an id", [position], "write one id on each line");
  });
}
