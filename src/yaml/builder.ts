import { type Diagnostic, diagnostic, type Position } from "../base/diagnostics/diagnostic.js";
import type { Source } from "../base/diagnostics/source.js";
import { didYouMean } from "../base/diagnostics/suggest.js";
import { TreeError } from "../base/diagnostics/tree-error.js";
import { LIMITS } from "../base/values/limits.js";
import { MOST_COLLECTIONS, tooDeep, tooManyCollections, tooManyValues } from "./limits.js";
import type { Parsed } from "./parsed.js";
import { Extents } from "./places.js";
import type { Flavour } from "./scalars.js";

const MOST_ERRORS = 100;
const MOST_WARNINGS = 1000;

/** What a reader made of a text that has no error. */
export interface Reading {
  readonly value: Parsed;
  readonly extents: Extents;
  readonly warnings: readonly Diagnostic[];
}

export interface Anchored {
  readonly value: Parsed;
  readonly offset: number;
  /** How many values it holds, and how many levels, which each alias adds again. */
  readonly values: number;
  readonly height: number;
}

/** All that the two readers do besides syntax: anchors, limits, extents and findings. */
export class Builder {
  readonly extents: Extents = new Extents();
  readonly diagnostics: Diagnostic[] = [];
  private errors = 0;
  /** Undefined while the anchor's own value is being read. */
  private readonly anchors = new Map<string, Anchored | undefined>();
  private values = 0;
  private collections = 0;
  private deepest = 0;

  constructor(
    readonly source: Source,
    readonly flavour: Flavour,
  ) {}

  get hasErrors(): boolean {
    return this.errors > 0;
  }

  reading(value: Parsed): Reading {
    return { value, extents: this.extents, warnings: this.diagnostics };
  }

  /** It is called for values only, since keys do not count towards the limit. */
  countScalar(offset: number): void {
    if (++this.values > LIMITS.resultValues) throw tooManyValues(this.source, offset);
  }

  countCollection(depth: number, offset: number): void {
    if (++this.collections > MOST_COLLECTIONS) throw tooManyCollections(this.source, offset);
    this.count(1, depth, offset);
  }

  anchor(name: string, depth: number, offset: number, read: () => Parsed): Parsed {
    const { values, deepest } = this;
    this.anchors.set(name, undefined);
    this.deepest = depth;
    const value = read();
    this.anchors.set(name, { value, offset, values: this.values - values, height: this.deepest - depth });
    this.deepest = Math.max(deepest, this.deepest);
    return value;
  }

  alias(name: string, depth: number, offset: number): Parsed {
    const anchored = this.anchors.get(name);
    if (anchored !== undefined) {
      this.count(anchored.values, depth + anchored.height, offset);
      return anchored.value;
    }
    if (this.anchors.has(name)) return this.refuse("an alias stands inside the value that it names", offset);
    const help = didYouMean(name, this.anchors.keys()) ?? 'quote text that starts with "*"';
    return this.refuse("an alias names no anchor above it in this file", offset, help);
  }

  hasAnchor(name: string): boolean {
    return this.anchors.has(name);
  }

  /** An alias's value is written at its anchor. */
  anchorOffset(name: string): number | undefined {
    return this.anchors.get(name)?.offset;
  }

  position(offset: number): Position {
    return this.source.position(offset, this.extents.endOf(offset));
  }

  /** Notes a syntax error, and gives a value to read on with. */
  refuse(message: string, offset: number, help?: string): null {
    this.report(diagnostic("error", "yaml-syntax", message, [this.position(offset)], help));
    return null;
  }

  report(problem: Diagnostic): void {
    if (problem.severity !== "error") {
      if (this.diagnostics.length < MOST_WARNINGS) this.diagnostics.push(problem);
    } else if (++this.errors <= MOST_ERRORS) this.diagnostics.push(problem);
    else throw new TreeError([problem]);
  }

  private count(values: number, depth: number, offset: number): void {
    this.values += values;
    if (depth > this.deepest) this.deepest = depth;
    // The section that holds the pillars is not one of their levels.
    if (depth > LIMITS.nesting + 1) throw tooDeep(this.source, offset);
    if (this.values > LIMITS.resultValues) throw tooManyValues(this.source, offset);
  }
}
