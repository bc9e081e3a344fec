/** What stands at an offset of an open file: a key, the name of a class or a state, or the name of a file. */

import { diagnosticsOf } from "../../base/diagnostics/tree-error.js";
import type { Span } from "../../jinja/syntax/lexer.js";
import { analyse } from "../../template/analyse.js";
import { type DataPath, dataPathsOf } from "../written/data-paths.js";
import { namesAt, type WrittenName } from "../written/names.js";
import { keysAbove } from "../written/template-paths.js";
import { starred, type WordPath } from "../written/words.js";
import type { WrittenFile } from "../written/written-file.js";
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

/** A longer file has only diagnostics, since to outline it would hold up every other answer for seconds. */
export const LONGEST_TEXT = 1_000_000;

const NEAR = 1000;

const SALT_URL = /salt:\/\/(?:\{\{.*?\}\}|[^\s"',\]}])*/g;

/** Of a very long line it is only the part near the offset, which bounds the time of every search in it. */
export function lineAround(text: string, offset: number): Span {
  const start = offset === 0 ? 0 : text.lastIndexOf("\n", offset - 1) + 1;
  const end = text.indexOf("\n", offset);
  return { start: Math.max(start, offset - NEAR), end: Math.min(end < 0 ? text.length : end, offset + NEAR) };
}

/** Lists are joined, so an entry's index in one file says nothing of its index on a node. */
export function pathOnNodes({ kind, keys }: DataPath): string[] {
  return keys.map(({ text, place }) => (kind === "sets" && place === undefined && /^\d+$/.test(text) ? "*" : text));
}

/** Each key of a path that is written out, with the keys above it. */
function keysIn(written: DataPath): KeySubject[] {
  const [path, isSetHere] = [pathOnNodes(written), written.kind === "sets"];
  return written.keys.flatMap(({ text, place }, depth): KeySubject[] =>
    place && text
      ? [{ kind: "key", path: path.slice(0, depth + 1), isSetHere, start: place.start, end: place.end }]
      : [],
  );
}

/** What a variable from another file stands for is known from the renders. */
function templateReads(file: WrittenFile, rendered: readonly RenderedRead[]): DataPath[] {
  try {
    return (file.templatePaths()?.reads ?? []).flatMap((read): DataPath[] => {
      const meanings = read.variable ? rendered.map(({ path, start }) => keysAbove(read, path, start)) : [[]];
      const above = meanings.find((each) => each !== undefined);
      return above === undefined ? [] : [{ kind: "reads", keys: [...above, ...read.keys] }];
    });
  } catch (error) {
    // The file's diagnostics say what is wrong with it.
    diagnosticsOf(error);
    return [];
  }
}

function urlsIn(text: string, line: Span): FileSubject[] {
  return Array.from(text.slice(line.start, line.end).matchAll(SALT_URL), ({ 0: url, index }) => {
    const [start, name] = [line.start + index, url.replace(/^.*\}\}/, "salt://")];
    return { kind: "file", name, isComputed: name !== url, start, end: start + url.length };
  });
}

function importsIn({ source, style }: WrittenFile, line: Span): FileSubject[] {
  return (style ? analyse(source, style).files : []).flatMap(({ name, isComputed, start }): FileSubject[] => {
    const found = name === "" || start < line.start || start > line.end ? -1 : source.text.indexOf(name, start);
    return found < 0 ? [] : [{ kind: "file", name, isComputed, start, end: found + name.length }];
  });
}

/** On the `$` or the bracket that opens a reference, it is the end of that reference's path. */
function pastOpening(text: string, offset: number): number {
  const from = text[offset] === "$" ? offset : Math.max(offset - 1, 0);
  const [opening] = /^\$[{<][^\s$}>?]*/.exec(text.slice(from, from + NEAR)) ?? [];
  return opening === undefined ? offset : from + opening.length;
}

/** It is the narrowest that is there. `rendered` are the file's reads as some minions made them, if those are known. */
export function subjectAt(
  file: WrittenFile,
  cursor: number,
  nesting: WordPath,
  rendered: readonly RenderedRead[] = [],
): EditorSubject | undefined {
  const { text } = file.source;
  if (text.length > LONGEST_TEXT) return undefined;
  const offset = file.syntax ? pastOpening(text, cursor) : cursor;
  const line = lineAround(text, offset);
  const names = file.outline().flatMap((scalar) => namesAt(scalar, file));
  const subjects: EditorSubject[] = [
    ...[...dataPathsOf(file, nesting), ...templateReads(file, rendered)].flatMap(keysIn),
    ...names.map((name) => ({ kind: "name" as const, ...starred(name), ...name.place })),
    ...importsIn(file, line),
    ...urlsIn(text, line),
  ];
  const around = subjects.filter(({ start, end }) => start <= offset && offset <= end);
  return around.sort((one, other) => one.end - one.start - (other.end - other.start))[0];
}
