import type { Position } from "./diagnostic.js";

/** Text that can say where each of its offsets was written. A template's output is one too. */
export interface Source {
  readonly file: string;
  readonly text: string;
  /** With `end`, the position is the range from `offset` up to it. */
  position(offset: number, end?: number): Position;
}

export const SECRET_TAG = "!secret";

/** A file as saved, with its line endings turned into `\n`. */
export class SourceFile implements Source {
  private lineStarts: number[] | undefined;
  /** A broken file cannot say how far its tag reaches, so no line of a file that marks a secret is quoted. */
  private isQuotable: boolean | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {}

  position(offset: number, end?: number): Position {
    this.lineStarts ??= [0, ...Array.from(this.text.matchAll(/\n/g), (match) => match.index + 1)];
    const index = lastAtOrBefore(this.lineStarts, offset);
    const start = this.lineStarts[index] ?? 0;
    const lineEnd = (this.lineStarts[index + 1] ?? this.text.length + 1) - 1;
    const extent = end === undefined ? {} : { endColumn: Math.min(end, lineEnd) - start + 1 };
    this.isQuotable ??= !this.text.includes(SECRET_TAG);
    const quote = this.isQuotable ? { excerpt: this.text.slice(start, lineEnd) } : {};
    const range = { start: offset, end: end ?? offset };
    return { file: this.file, line: index + 1, column: offset - start + 1, ...range, ...extent, ...quote };
  }
}

/** The index of the last entry of a rising list that is not above `offset`. */
export function lastAtOrBefore(starts: readonly number[], offset: number): number {
  let low = 0;
  let high = starts.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if ((starts[middle] ?? 0) <= offset) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** For a fault of a whole file. */
export function startOf(file: string): Position {
  return { file, line: 1, column: 1 };
}
