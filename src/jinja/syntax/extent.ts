import type { Position } from "../../base/diagnostics/diagnostic.js";
import type { SourceFile } from "../../base/diagnostics/source.js";

const STRING = String.raw`'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"`;
const TAG = String.raw`\{\{.*?\}\}+|\{%.*?%\}|\{[{%#].*`;
const WORD = String.raw`\d[\w.]*|[\w\x80-\uffff]+`;
const OPERATOR = String.raw`//|\*\*|[=!<>]=|%\}|\}\}|.`;
const CULPRIT = new RegExp(`^(?:${TAG}|${STRING}|${WORD}|${OPERATOR})`);

/** No excerpt shows more of a line than this. */
const LONGEST_CULPRIT = 1000;

/**
 * The end of the whole tag, name, literal or operator that starts at `at`.
 * Few nodes are ever blamed, so the end is found again here and not kept in the syntax tree.
 */
export function endAt(source: SourceFile, at: number): number {
  return at + (CULPRIT.exec(source.text.slice(at, at + LONGEST_CULPRIT))?.[0].length ?? 0);
}

export function rangeAt(source: SourceFile, at: number): Position {
  const end = endAt(source, at);
  return source.position(at, end > at ? end : undefined);
}
