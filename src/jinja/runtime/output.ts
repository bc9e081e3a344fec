import type { Position } from "../../diagnostics/diagnostic.js";
import { lastAtOrBefore, type Source, type SourceFile } from "../../diagnostics/source.js";
import { checkTextLength, spend } from "../python/fuel.js";

export type Opacity = "secret" | "unknown";

/** Text being written, which remembers where each piece of it came from. */
export class Output implements Source {
  text = "";
  private readonly starts: number[] = [];
  private readonly sources: SourceFile[] = [];
  /** Where literal text starts in its source. For an expression's output, the bitwise complement of its tag's offset. */
  private readonly origins: number[] = [];

  constructor(private readonly source: SourceFile) {}

  get file(): string {
    return this.source.file;
  }

  get pieces(): number {
    return this.starts.length;
  }

  literal(text: string, source: SourceFile, at: number): void {
    if (text === "") return;
    this.mark(this.text.length, source, at);
    this.grow(text);
  }

  computed(text: string, source: SourceFile, at: number): void {
    this.literal(text, source, ~at);
  }

  append(other: Output): void {
    for (const [index, start] of other.starts.entries()) {
      this.mark(this.text.length + start, other.sources[index] ?? other.source, other.origins[index] ?? 0);
    }
    this.grow(other.text);
  }

  position(offset: number): Position {
    const index = lastAtOrBefore(this.starts, offset);
    const origin = this.origins[index] ?? 0;
    const within = Math.min(offset, this.text.length) - (this.starts[index] ?? 0);
    return (this.sources[index] ?? this.source).position(origin < 0 ? ~origin : origin + within);
  }

  /** Whether `other` has the same text, from the same places. */
  equals(other: Output): boolean {
    const same = <Entry>(left: readonly Entry[], right: readonly Entry[]): boolean =>
      left.length === right.length && left.every((entry, index) => entry === right[index]);
    return (
      this.text === other.text &&
      same(this.starts, other.starts) &&
      same(this.origins, other.origins) &&
      same(this.sources, other.sources)
    );
  }

  private mark(start: number, source: SourceFile, origin: number): void {
    spend(8);
    this.starts.push(start);
    this.sources.push(source);
    this.origins.push(origin);
  }

  private grow(text: string): void {
    checkTextLength(this.text.length + text.length);
    this.text += text;
  }
}
