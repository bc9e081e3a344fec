/** The protocol counts lines from 0 and characters in UTF-16 units. So do our columns, but from 1, and without a BOM. */

import type { Position as EditorPosition, Range } from "vscode-languageserver";
import type { Position } from "../../base/diagnostics/diagnostic.js";
import { SourceFile } from "../../base/diagnostics/source.js";
import type { Span } from "../../jinja/syntax/lexer.js";

const BOM = "\ufeff";

/** A range in a file as the engine reads it. */
export interface FileRange {
  /** Absolute. */
  readonly file: string;
  readonly range: Range;
}

export function rangeOfSpan(source: SourceFile, { start, end }: Span): Range {
  const pointAt = (offset: number): EditorPosition => {
    const { line, column } = source.position(offset);
    return { line: line - 1, character: column - 1 };
  };
  return { start: pointAt(start), end: pointAt(end) };
}

/** Where the culprit's end is not known, the range goes to the end of its line. */
export function rangeOfPosition(source: SourceFile | undefined, { line, column, start, end }: Position): Range {
  if (source !== undefined && start !== undefined && end !== undefined && end > start) {
    return rangeOfSpan(source, { start, end });
  }
  const length = source?.text.split("\n", line)[line - 1]?.length ?? 0;
  const from = { line: line - 1, character: column - 1 };
  return { start: from, end: { ...from, character: Math.max(length, from.character) } };
}

/** An editor's text, with the offsets that the engine gives it. */
export class EditorText {
  readonly source: SourceFile;
  private readonly bomLength: number;

  constructor(file: string, text: string) {
    this.bomLength = text.startsWith(BOM) ? 1 : 0;
    this.source = new SourceFile(file, text.slice(this.bomLength).replace(/\r\n?/g, "\n"));
  }

  offsetAt({ line, character }: EditorPosition): number {
    return this.offsetIn({ line, character: Math.max(0, character - (line === 0 ? this.bomLength : 0)) });
  }

  /** For a range that the engine gave. */
  spanOf({ start, end }: Range): Span {
    return { start: this.offsetIn(start), end: this.offsetIn(end) };
  }

  rangeOf(span: Span): Range {
    return this.forEditor(rangeOfSpan(this.source, span));
  }

  /** A range that the engine gave, for an editor that holds the BOM as a character. */
  forEditor({ start, end }: Range): Range {
    const moved = ({ line, character }: EditorPosition): EditorPosition => ({
      line,
      character: character + (line === 0 ? this.bomLength : 0),
    });
    return { start: moved(start), end: moved(end) };
  }

  private offsetIn({ line, character }: EditorPosition): number {
    const { text } = this.source;
    let start = 0;
    for (let passed = 0; passed < line && start < text.length; passed++)
      start = text.indexOf("\n", start) + 1 || text.length;
    const end = text.indexOf("\n", start);
    return Math.min(start + character, end < 0 ? text.length : end);
  }
}
