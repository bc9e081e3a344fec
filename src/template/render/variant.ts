import type { Position } from "../../base/diagnostics/diagnostic.js";
import { sizeOf } from "../../base/values/size.js";
import type { Rendered } from "../../jinja/render.js";
import type { OpaqueSpan, Output, TextOpacity } from "../../jinja/runtime/output.js";
import type { Span } from "../../jinja/syntax/lexer.js";
import type { ContextChanges, Rendering } from "../context.js";
import { signature } from "./signature.js";

/** Estimates in bytes. The text is weighed with the parsed document that its users keep for as long as it lives. */
const WEIGHTS = { variant: 2000, character: 16, piece: 40, diagnostic: 2000, read: 300, value: 100 };

/** Whether unknown text opens its line, is merged in with `<<`, or lies in a key. */
function standsForLines(text: string, { start, end, opacity }: OpaqueSpan): boolean {
  if (opacity !== "unknown") return false;
  const lineEnd = text.indexOf("\n", end);
  const before = text.slice(text.lastIndexOf("\n", start) + 1, start);
  return /^ *$|<<: +$/.test(before) || /:(?: |$)/.test(text.slice(end, lineEnd < 0 ? undefined : lineEnd));
}

/** One of the outputs that a template has had. */
export class Variant implements Rendering {
  readonly file: string;
  readonly warnings: Rendering["warnings"];
  readonly unanswered: Rendering["unanswered"];
  readonly pillarReads: Rendering["pillarReads"];
  readonly suspects: Rendered["suspects"];
  readonly isVolatile: boolean;
  readonly callsSalt: boolean;
  readonly hasOpaqueText: boolean;
  readonly hasUnknownLines: boolean;
  private readonly output: Output;
  /** All that two variants with the same output can still differ in. */
  private readonly remarks: string;

  /** `text` has the offsets of the output, and differs from it only in placeholders and by a last newline. */
  constructor(
    { output, warnings, unanswered, reads, suspects, isVolatile, callsSalt }: Rendered,
    readonly text: string,
    readonly changes: ContextChanges,
    readonly mayReadMore: boolean,
    hasUnknownBlock: boolean,
  ) {
    this.file = output.file;
    this.output = output;
    this.warnings = warnings;
    this.unanswered = unanswered;
    this.pillarReads = reads;
    this.hasOpaqueText = output.hasSecret || output.hasUnknown;
    this.suspects = suspects;
    this.isVolatile = isVolatile;
    this.callsSalt = callsSalt;
    this.hasUnknownLines = hasUnknownBlock || this.opaqueSpans().some((span) => standsForLines(text, span));
    const flags = [isVolatile, callsSalt, mayReadMore, this.hasUnknownLines];
    const signedReads = [...reads, ...suspects].map((read) => ({ ...read, value: signature(read.value) }));
    const signedChanges = Object.entries(changes).map(([name, value]) => [name, signature(value)]);
    this.remarks = JSON.stringify([warnings, unanswered, signedReads, signedChanges, flags]);
  }

  get weight(): number {
    const diagnostics = this.warnings.length + this.unanswered.length;
    return (
      WEIGHTS.variant +
      WEIGHTS.character * this.text.length +
      WEIGHTS.piece * this.output.pieces +
      WEIGHTS.diagnostic * diagnostics +
      WEIGHTS.read * (this.pillarReads.length + this.suspects.length) +
      Object.values(this.changes).reduce((bytes, value) => bytes + WEIGHTS.value * sizeOf(value).values, 0) +
      2 * this.remarks.length
    );
  }

  position(offset: number, end?: number): Position {
    return this.output.position(offset, end);
  }

  opacityAt(start: number, end: number): TextOpacity | undefined {
    return this.output.opacityAt(start, end);
  }

  opaqueSpans(): readonly OpaqueSpan[] {
    return this.hasOpaqueText ? this.output.opaqueSpans() : [];
  }

  printedSpans(): readonly Span[] {
    return this.output.printedSpans();
  }

  equals(other: Variant): boolean {
    return this.remarks === other.remarks && this.output.equals(other.output);
  }
}
