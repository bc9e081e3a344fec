import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { Source, SourceFile } from "../diagnostics/source.js";
import type { Opacity } from "../jinja/runtime/output.js";
import type { TrackedRead } from "../jinja/runtime/read-log.js";
import type { Lookup } from "../values/lookup.js";
import type { Value, ValueList, ValueMap } from "../values/value.js";

/** Calls a Salt execution function, and gives undefined if it has no answer. What it throws is a `salt-function` error. */
export type SaltCaller = (name: string, args: ValueList, kwargs: ValueMap) => Value | undefined;

/** What one node's templates can see. */
export interface TemplateContext {
  readonly minionId: string;
  readonly grains: Lookup;
  readonly pillar: Lookup;
  readonly opts: Lookup;
  /** Absent offline. */
  readonly salt: SaltCaller | undefined;
  /** True for a report, where a call that Salt cannot answer gives an unknown value, and the render goes on. */
  readonly toleratesUnknown?: boolean | undefined;
  /** More global names, such as a plain pillar file's `sls` and `tpldir`. */
  readonly variables?: ValueMap | undefined;
}

export interface TemplateFiles {
  /**
   * The file at a normalised path relative to the tree's root: the same object for as long as its text is the same.
   * Undefined when there is none, or when the path or a link on it leaves the tree. Throws a `TreeError` if unreadable.
   */
  include(path: string): SourceFile | undefined;
}

/** A template's output. Its positions are those of the files as saved. */
export interface Rendering extends Source {
  readonly warnings: readonly Diagnostic[];
  /** A `salt-function` error for each call that gave an unknown value. With any, the render is partial. */
  readonly unanswered: readonly Diagnostic[];
  /** What the template read from `pillar`. Only a render for a report lists them. */
  readonly pillarReads: readonly TrackedRead[];
  /** False if `opacityAt` gives undefined everywhere. */
  readonly hasOpaqueText: boolean;
  /** Whether any of the text from `start` up to `end` stands for an unknown value, or was built from a secret. */
  opacityAt(start: number, end: number): Opacity | undefined;
}
