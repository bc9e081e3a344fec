import type { Diagnostic } from "../base/diagnostics/diagnostic.js";
import type { Source, SourceFile } from "../base/diagnostics/source.js";
import type { Lookup } from "../base/values/lookup.js";
import type { Key, ValueMap } from "../base/values/value.js";
import type { OpaqueSpan, TextOpacity } from "../jinja/runtime/output.js";
import type { TrackedRead } from "../jinja/runtime/read-log.js";
import type { Span } from "../jinja/syntax/lexer.js";
import type { SaltCaller } from "./salt/caller.js";

export type { SaltCaller };

/** What one node's templates can see. */
export interface TemplateContext {
  readonly minionId: string;
  readonly grains: Lookup;
  readonly pillar: Lookup;
  readonly opts: Lookup;
  /** Absent offline. */
  readonly salt: SaltCaller | undefined;
  /** Whether to list what the template reads from `pillar`, which costs time and makes fewer renders alike. */
  readonly tracksReads?: boolean | undefined;
  /** More global names, such as a plain pillar file's `sls` and `tpldir`. */
  readonly variables?: ValueMap | undefined;
  /** The paths in the pillar that a variable stands for. With `tracksReads`, a read of it is a read of those. */
  readonly variablePaths?: ReadonlyMap<string, readonly (readonly Key[])[]> | undefined;
}

/** Salt always has the `id` grain. */
export function withId(grains: Lookup, id: string): Lookup {
  return {
    get: (key) => (key === "id" ? (grains.get(key) ?? id) : grains.get(key)),
    all: () => {
      const all = grains.all();
      return all.get("id") == null ? new Map([...all, ["id", id]]) : all;
    },
  };
}

/** What is at a path. One is `outside` if it, or a link on it, leaves the tree. */
export type PathKind = "file" | "folder" | "missing" | "outside";

/** The files that a template can reach. Each method throws a `TreeError` for a path that cannot be read. */
export interface TemplateFiles {
  /**
   * The file at a normalised path relative to the tree's root, or to the pillar roots: the same object for as long as its text is the same.
   * The path is absolute, or starts with `../`, only for a template whose own path does.
   * Undefined when there is none, or when the path or a link on it leaves the tree.
   */
  include(path: string): SourceFile | undefined;
  /** What is at a path of the kind that `include` takes. */
  kindOf?(path: string): PathKind;
  kindAt?(absolutePath: string): PathKind;
  fileAt?(absolutePath: string): SourceFile | undefined;
}

/** The whole of each section that a template has changed, and those of its variables that it has changed in place. */
export type ContextChanges = Readonly<Partial<Record<"grains" | "pillar" | "opts" | "variables", ValueMap>>>;

/** A template's output. Its positions are those of the files as saved. */
export interface Rendering extends Source {
  readonly warnings: readonly Diagnostic[];
  /** A `salt-function` error for each call that gave an unknown value. With any, the render is partial. */
  readonly unanswered: readonly Diagnostic[];
  /** What the template read from `pillar`. Empty unless the context has `tracksReads`. */
  readonly pillarReads: readonly TrackedRead[];
  /** What later files see. Always empty for a class or a node. */
  readonly changes: ContextChanges;
  /** Whether it read the clock or drew a random number, so that it may differ with no change to any input. */
  readonly isVolatile: boolean;
  readonly callsSalt: boolean;
  /** True if an unknown value chose a file, or may have skipped one, so that the real render may read more files. */
  readonly mayReadMore: boolean;
  /** True if unknown text stands for a key or for whole lines. */
  readonly hasUnknownLines: boolean;
  /** False if `opacityAt` gives undefined everywhere. */
  readonly hasOpaqueText: boolean;
  /** Whether any of the text from `start` up to `end` stands for an unknown value, or was built from a secret. */
  opacityAt(start: number, end: number): TextOpacity | undefined;
  /** The stretches that are secret or unknown, in order. */
  opaqueSpans(): readonly OpaqueSpan[];
  /** The stretches that a tag computed, in order. */
  printedSpans(): readonly Span[];
}
