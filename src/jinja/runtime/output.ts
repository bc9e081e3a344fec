import type { Position } from "../../base/diagnostics/diagnostic.js";
import { lastAtOrBefore, type Source, type SourceFile } from "../../base/diagnostics/source.js";
import { checkTextLength, spend } from "../python/fuel.js";
import { rangeAt } from "../syntax/extent.js";
import type { Span } from "../syntax/lexer.js";
import type { PrintedTrails } from "./read-log.js";

export type TextOpacity = "secret" | "unknown";

export interface OpaqueSpan extends Span {
  readonly opacity: TextOpacity;
}

function sameEntries<Entry>(left: readonly Entry[], right: readonly Entry[]): boolean {
  return left.length === right.length && left.every((entry, index) => entry === right[index]);
}

/** Text being written, which remembers where each piece of it came from. */
export class Output implements Source {
  text = "";
  hasSecret = false;
  hasUnknown = false;
  /** The name of a suspect that was printed into it. */
  suspectName: string | undefined;
  readonly printedTrails: PrintedTrails[] = [];
  // Each piece has an entry in each of these lists.
  private readonly starts: number[] = [];
  private readonly sources: SourceFile[] = [];
  /** Where literal text starts in its source. For an expression's output, the bitwise complement of its tag's offset. */
  private readonly origins: number[] = [];
  private readonly opacities: (TextOpacity | undefined)[] = [];

  constructor(private readonly source: SourceFile) {}

  get file(): string {
    return this.source.file;
  }

  get pieces(): number {
    return this.starts.length;
  }

  literal(text: string, source: SourceFile, at: number): void {
    if (text === "") return;
    this.startPiece(this.text.length, source, at, undefined);
    this.grow(text);
  }

  computed(text: string, source: SourceFile, at: number, opacity?: TextOpacity): void {
    if (text === "") return;
    this.startPiece(this.text.length, source, ~at, opacity);
    this.grow(text);
  }

  /** With `opacity`, all of `other` takes that one. */
  append(other: Output, opacity?: TextOpacity): void {
    for (const [index, start] of other.starts.entries()) {
      const source = other.sources[index] ?? other.source;
      this.startPiece(this.text.length + start, source, other.origins[index] ?? 0, opacity ?? other.opacities[index]);
    }
    for (const { offset, trails } of other.printedTrails)
      this.printedTrails.push({ offset: this.text.length + offset, trails });
    this.suspectName ??= other.suspectName;
    this.grow(other.text);
  }

  position(offset: number, end?: number): Position {
    const index = lastAtOrBefore(this.starts, offset);
    const source = this.sources[index] ?? this.source;
    const origin = this.origins[index] ?? 0;
    if (origin < 0) return rangeAt(source, ~origin);
    const start = origin + Math.min(offset, this.text.length) - (this.starts[index] ?? 0);
    return source.position(start, end === undefined ? undefined : this.sourceEnd(index, start, end));
  }

  /** Unknown text wins over a secret: a report shows neither, but it could judge a secret. */
  opacityAt(start: number, end: number): TextOpacity | undefined {
    if (!this.hasSecret && !this.hasUnknown) return undefined;
    const last = lastAtOrBefore(this.starts, Math.max(start, end - 1));
    let gravest: TextOpacity | undefined;
    for (let index = lastAtOrBefore(this.starts, start); index <= last && gravest !== "unknown"; index++) {
      gravest = this.opacities[index] ?? gravest;
    }
    return gravest;
  }

  opaqueSpans(): OpaqueSpan[] {
    return this.opacities.flatMap((opacity, index) =>
      opacity === undefined ? [] : { ...this.spanOf(index), opacity },
    );
  }

  printedSpans(): Span[] {
    return this.origins.flatMap((origin, index) => (origin < 0 ? this.spanOf(index) : []));
  }

  /** Whether `other` has the same text, from the same places. */
  equals(other: Output): boolean {
    return (
      this.text === other.text &&
      sameEntries(this.starts, other.starts) &&
      sameEntries(this.origins, other.origins) &&
      sameEntries(this.sources, other.sources) &&
      sameEntries(this.opacities, other.opacities)
    );
  }

  private spanOf(piece: number): Span {
    return { start: this.starts[piece] ?? 0, end: this.starts[piece + 1] ?? this.text.length };
  }

  /** Where a range ends in the source of piece `first`, in which it starts at `start`. */
  private sourceEnd(first: number, start: number, end: number): number | undefined {
    const last = Math.max(first, lastAtOrBefore(this.starts, end - 1));
    const source = this.sources[last];
    const origin = this.origins[last] ?? 0;
    if (source === undefined || source !== this.sources[first]) return undefined;
    let sourceEnd = origin + end - (this.starts[last] ?? 0);
    if (origin < 0) {
      const { column, endColumn = column } = rangeAt(source, ~origin);
      sourceEnd = ~origin + endColumn - column;
    }
    // A loop or a macro may have led back to an earlier line.
    return sourceEnd > start ? sourceEnd : undefined;
  }

  private startPiece(start: number, source: SourceFile, origin: number, opacity: TextOpacity | undefined): void {
    spend(8);
    this.starts.push(start);
    this.sources.push(source);
    this.origins.push(origin);
    this.opacities.push(opacity);
    this.hasSecret ||= opacity === "secret";
    this.hasUnknown ||= opacity === "unknown";
  }

  private grow(text: string): void {
    checkTextLength(this.text.length + text.length);
    this.text += text;
  }
}
