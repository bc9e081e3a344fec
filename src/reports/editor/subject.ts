/** What stands at an offset of an open file: a key, the name of a class or a state, or the name of a file. */

import { SourceFile } from "../../base/diagnostics/source.js";
import { LIMITS } from "../../base/values/limits.js";
import { splitPath } from "../../base/values/path.js";
import { pythonStr } from "../../base/values/python.js";
import type { DocumentRules } from "../../classes/document/rules.js";
import { WrittenScalar } from "../../classes/document/written-scalar.js";
import type { Analysis } from "../../jinja/analysis/analysis.js";
import type { Span } from "../../jinja/syntax/lexer.js";
import { analyse } from "../../template/analyse.js";
import type { OpenFile, WrittenName } from "./open-file.js";
import { type OutlinedScalar, outlineAt } from "./outline.js";
import type { RenderedRead } from "./rendered-reads.js";

export interface KeySubject extends Span {
  readonly kind: "key";
  /** With `*` for what is computed. */
  readonly path: readonly string[];
  /** Whether this line sets the key, and does not only read it. */
  readonly isSetHere: boolean;
}

export type NameSubject = Span & WrittenName & { readonly kind: "name" };

export interface FileSubject extends Span {
  readonly kind: "file";
  readonly name: string;
  readonly isComputed: boolean;
}

export type EditorSubject = KeySubject | NameSubject | FileSubject;

/** A call that takes a key path, up to the opening quote. */
export const PATH_CALL =
  /(?:\[\s*["'](?:pillar|config)\.\w+["']\s*\]|\b(?:pillar|config)\.(?:get|fetch|items?|keys))\(\s*["']/;

const NEAR = 1000;

const SALT_URL = /salt:\/\/(?:\{\{.*?\}\}|[^\s"',\]}])*/g;

/** The arguments of `file.managed` and its like that name a key of the pillar. */
const PILLAR_ARGUMENT = /^\w+_pillar$/;

/** Of a very long line it is only the part near the offset, which bounds the time of every search in it. */
export function lineAround(text: string, offset: number): Span {
  const start = offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
  const end = text.indexOf("\n", offset);
  return { start: Math.max(start, offset - NEAR), end: Math.min(end < 0 ? text.length : end, offset + NEAR) };
}

/** Whether `$<a>` is a reference depends on the dialect and on a setting, so the parser is asked. */
function readsAngles({ parseText }: DocumentRules): boolean {
  const source = new SourceFile("", "$<a>");
  const scalar = new WrittenScalar(source, 0, source.text);
  return typeof parseText(source.text, { scalar, readDefault: String }) !== "string";
}

/**
 * The key path of the innermost reference that is open at the end of `line`, as far as it has come. A reference inside
 * it is a `*`.
 */
export function openReference(line: string, file: OpenFile): string | undefined {
  if (file.kind !== "class" || file.syntax === undefined) return undefined;
  const hasAngles = readsAngles(file.syntax);
  const open: { readonly closer: string; path: string }[] = [];
  for (const [token] of line.matchAll(/\\\$|\$[{<]|\{\{.*?\}\}|./g)) {
    if (token === "${" || (token === "$<" && hasAngles)) open.push({ closer: token === "${" ? "}" : ">", path: "" });
    else {
      const isComputed = token.startsWith("{{") || (token === open.at(-1)?.closer && open.pop() !== undefined);
      const inner = open.at(-1);
      if (inner !== undefined) inner.path += isComputed ? "*" : token;
    }
  }
  const path = open.at(-1)?.path;
  return path?.includes("??") ? undefined : path;
}

/** Where the part of a path that `offset` is in ends: at a colon, or at whatever closes the path. */
function partEnd(text: string, offset: number): number {
  return offset + (/^(?:\\:|[^:\s"'$}>?])*/.exec(text.slice(offset, offset + NEAR))?.[0].length ?? 0);
}

/** `typed` is a path up to `end`, where one of its parts ends. */
function partOfPath(typed: string, end: number): KeySubject | undefined {
  const path = splitPath(typed.trim());
  const last = path.at(-1) ?? "";
  const written = last.slice(last.lastIndexOf("*") + 1).replaceAll(":", "\\:");
  return last === "" ? undefined : { kind: "key", path, isSetHere: false, start: end - written.length, end };
}

/** On a part of a reference it is the path up to that part, and on its `$` or its brackets the whole path. */
function referenceAt(text: string, offset: number, file: OpenFile): KeySubject | undefined {
  const line = lineAround(text, offset);
  const from = text[offset] === "$" ? offset : offset - 1;
  const [whole] = /^\$[{<][^\s$}>?]*/.exec(text.slice(Math.max(from, 0), line.end)) ?? [];
  const end = whole === undefined ? partEnd(text, offset) : from + whole.length;
  const typed = openReference(text.slice(line.start, end), file);
  return typed === undefined ? undefined : partOfPath(text[end] === "$" ? `${typed}*` : typed, end);
}

/** The narrowest read around the offset, up to the key that the offset is on. */
function readAt(text: string, offset: number, reads: readonly RenderedRead[]): KeySubject | undefined {
  const around = reads.filter(({ start, end }) => start <= offset && offset <= end);
  const [read] = around.sort(
    (one, other) => one.end - one.start - (other.end - other.start) || other.path.length - one.path.length,
  );
  if (read === undefined || read.path.length === 0) return undefined;
  const { path } = read;
  let before = read.end;
  for (const [index, key] of [...path.entries()].reverse()) {
    const start = text.lastIndexOf(key, before - key.length);
    if (start < read.start) break;
    before = start;
    if (start > offset || offset > start + key.length) continue;
    return { kind: "key", path: path.slice(0, index + 1), isSetHere: false, start, end: start + key.length };
  }
  return { kind: "key", path, isSetHere: false, start: read.start, end: read.end };
}

/** A template that does not parse has no analysis, and its plain calls can still be told. */
function callAt(text: string, offset: number): KeySubject | undefined {
  const end = partEnd(text, offset);
  const before = text.slice(lineAround(text, offset).start, end);
  const typed = new RegExp(`${PATH_CALL.source}([^"']*)$`).exec(before)?.[1];
  return typed === undefined ? undefined : partOfPath(typed, end);
}

function urlAt(text: string, offset: number): FileSubject | undefined {
  const line = lineAround(text, offset);
  for (const { 0: url, index } of text.slice(line.start, line.end).matchAll(SALT_URL)) {
    const [start, end] = [line.start + index, line.start + index + url.length];
    const name = url.replace(/^.*\}\}/, "salt://");
    if (start <= offset && offset <= end) return { kind: "file", name, isComputed: name !== url, start, end };
  }
  return undefined;
}

function importAt(text: string, offset: number, { files }: Analysis): FileSubject | undefined {
  const line = lineAround(text, offset);
  for (const { name, isComputed, start: at } of files) {
    const found = name === "" || at < line.start || at > line.end ? -1 : text.indexOf(name, at);
    const [start, end] = [Math.min(at, found), found + name.length];
    if (found >= 0 && start <= offset && offset <= end) return { kind: "file", name, isComputed, start, end };
  }
  return undefined;
}

/** The class or the state that a scalar names, if it stands where such names do. */
export function nameIn({ above, text: written, part }: OutlinedScalar, file: OpenFile): WrittenName | undefined {
  const [section, second, third] = above;
  const isEntry = above.length === 2 && typeof second === "number";
  if (file.kind === "class") {
    if (!isEntry || part === "key") return undefined;
    if (section === "classes") return { of: "class", written };
    return section === file.syntax?.sections.states ? { of: "state", written: written.replace(/^~/, "") } : undefined;
  }
  const isThirdEntry = above.length === 3 && typeof third === "number" && part !== "key";
  if (file.kind === "settings")
    return section === "node_patterns" && isThirdEntry ? { of: "class", written } : undefined;
  const of = file.kind.startsWith("pillar") ? "class" : "state";
  // In a pillar an include's key is its name, and in a state it is an environment.
  if (section === "include" && isEntry) return part === "key" && of === "state" ? undefined : { of, written };
  if (file.kind.endsWith("top")) return isThirdEntry ? { of, written, environment: String(section) } : undefined;
  if (file.kind !== "state" || part === "key") return undefined;
  if (section === "include" && above.length === 3) return { of, written, environment: String(third) };
  return above.at(-1) === "sls" && typeof above.at(-2) === "number" ? { of, written } : undefined;
}

/** The keys of the pillar that are above a scalar, if it is in a file's pillar data. */
export function pillarKeysAbove({ above }: OutlinedScalar, file: OpenFile): (string | number)[] | undefined {
  const isInPillars = file.kind === "class" && above[0] === file.syntax?.sections.pillars;
  if (!isInPillars && (file.kind !== "pillar" || above[0] === "include")) return undefined;
  return above.slice(isInPillars ? 1 : 0).map((key) => (typeof key === "string" ? withoutMarker(key, file) : key));
}

function withoutMarker(key: string, { kind, syntax }: OpenFile): string {
  return kind === "class" && syntax?.markers === "prefixes" ? key.replace(/^[~=]/, "") : key;
}

export function isPillarArgument({ above, part }: OutlinedScalar, { kind }: OpenFile): boolean {
  return (
    kind === "state" &&
    part === "value" &&
    PILLAR_ARGUMENT.test(String(above.findLast((key) => typeof key === "string")))
  );
}

function yamlSubjectAt(text: string, offset: number, file: OpenFile): EditorSubject | undefined {
  const scalar = file.kind === "template" ? undefined : outlineAt(text, offset, file.isTemplate);
  if (scalar === undefined) return undefined;
  const { start, end, part } = scalar;
  const name = nameIn(scalar, file);
  if (name !== undefined) return { kind: "name", ...name, start, end };
  if (isPillarArgument(scalar, file))
    return partOfPath(text.slice(start, partEnd(text, offset)), partEnd(text, offset));
  const above = part === "key" ? pillarKeysAbove(scalar, file) : undefined;
  if (above === undefined || (file.kind === "pillar" && above.length === 0 && scalar.text === "include"))
    return undefined;
  const key = withoutMarker(scalar.text, file);
  // Lists are joined, so an entry's index in this file says nothing of its index on a node.
  const path = [...above, key].filter((each) => each !== "<<").map((each) => (typeof each === "number" ? "*" : each));
  return { kind: "key", path, isSetHere: true, start: start + scalar.text.length - key.length, end };
}

/** `text` has `\n` for each line ending. `rendered` are its reads as some minions made them, if those are known. */
export function subjectAt(
  text: string,
  offset: number,
  file: OpenFile,
  rendered: readonly RenderedRead[] = [],
): EditorSubject | undefined {
  if (text.length > LIMITS.fileBytes) return undefined;
  const mayBeJinja = file.isTemplate && /\{[{%]/.test(text.slice(0, lineAround(text, offset).end));
  const analysis = mayBeJinja ? analyse(new SourceFile(file.path, text), file.style) : undefined;
  const written = (analysis?.reads ?? [])
    .filter(({ section }) => section === "pillar")
    .map((read) => ({ ...read, path: read.path.map(pythonStr) }));
  const read = readAt(text, offset, written) ?? readAt(text, offset, rendered);
  const inTemplate = analysis && (read ?? callAt(text, offset) ?? importAt(text, offset, analysis));
  return inTemplate ?? referenceAt(text, offset, file) ?? urlAt(text, offset) ?? yamlSubjectAt(text, offset, file);
}
